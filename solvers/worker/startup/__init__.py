"""A folder for PYTHONPATH, which must hold nothing else that Python could import from there."""
