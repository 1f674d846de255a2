"""Reading Sudoku and its variants, in the layouts in which people store them.

1. A file's format gives `items`: `documents` reads JSON, XML, workbooks and Parquet, and `text`
   reads lines. It leaves CSV to `tables`, and drawn grids to `grids` and `gaps`.
2. `records` finds the puzzles in each record. `looks` tells them by their shape, and `fields`
   places what stands beside them, with the table in `names`.
3. `cells` turns a Sudoku's symbols into digits. `variants` and `notations` build other problems.
4. `sequence` follows the order of the file: `headings`, and answers that follow their puzzles.
5. `leftovers` has the one rule for all that could not be placed.
"""
