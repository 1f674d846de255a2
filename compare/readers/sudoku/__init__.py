"""Reading Sudoku and its variants, in the layouts in which people store them.

1. A file is first divided into the records and headings that `items` defines. `documents` does that
   for JSON, XML, workbooks and Parquet. `text` does it for plain text, and leaves CSV to `tables`,
   and drawn grids to `grids` and `gaps`.
2. `records` finds the puzzles in each record. `looks` recognises a puzzle by its shape, and
   `fields` interprets the fields beside it, whose names it looks up in `names`.
3. `cells` turns a Sudoku's symbols into digits. `variants` and `notations` build other problems.
4. `sequence` goes through the file in order, and attaches to each puzzle the headings above it and
   the answer below it. `headings` parses those headings.
5. `leftovers` decides what to do with anything beside a puzzle that was not understood.
"""
