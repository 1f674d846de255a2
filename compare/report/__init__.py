"""Puts results into words, tables and plots. It does no statistics.

    document.py     the blocks that every report is made of
    forms/          a document as terminal text, Markdown, LaTeX or a page
    contents.py     the document of a run; start here
    verdict.py      the sentences of a run's verdict
    summary.py      the small table that comes with the verdict
    figures.py      numbers as text
    plots/          the plots, whose look is in styles.py
    page/           the templates, style sheet and scripts of the page

The other commands have these:

    checks.py       gate, history and check
    differences.py  diff
    causes.py       why
    tuning.py       tune
    solution.py     solve

The remaining files each make one part of a document.
"""
