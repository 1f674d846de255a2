"""The process in which a solver runs. It needs only the standard library and that solver."""
