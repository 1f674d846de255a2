"""The hand-written algorithms, which numba compiles. Their adapters are in `solvers/`."""
