"""The code that connects compare to other people's models, file formats and solvers."""
