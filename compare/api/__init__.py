"""The jobs that users ask for, each a path through the layers: the Python interface."""
