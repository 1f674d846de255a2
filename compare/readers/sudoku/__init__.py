"""Reading Sudoku and its variants, in the layouts in which people store them."""
