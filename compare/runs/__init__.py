"""The run folder: write it, resume it, load it into pandas."""
