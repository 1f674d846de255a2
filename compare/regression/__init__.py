"""Whether a new version is slower, larger or wrong: for `gate`, `history` and `check`."""
