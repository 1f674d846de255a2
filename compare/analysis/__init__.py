"""The statistics of a run: rankings, comparisons of pairs, and the data of the plots.

Start with `study.py`. Nothing here reads or writes a file.
"""
