"""The process in which one solver runs. It needs the standard library and that solver alone."""
