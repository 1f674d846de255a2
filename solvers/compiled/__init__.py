"""The hand-written algorithms, in Python that numba compiles. Each has an adapter one level up."""
