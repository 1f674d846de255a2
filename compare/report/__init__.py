"""Puts results into words, tables and plots. It does no statistics.

    document.py     the blocks that every report is made of
    forms/          a document as terminal text, Markdown, LaTeX or a page
    contents.py     the document of a run; start here
    verdict.py      its sentences
    summary.py      its small table

The other files each make one part of a document.
"""
