"""What connects other people's work to ours: their models, their formats and their solvers."""
