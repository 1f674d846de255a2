"""Presents results for a terminal, or as HTML, Markdown, LaTeX or JUnit. It does no statistics."""
