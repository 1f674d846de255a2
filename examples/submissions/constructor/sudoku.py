"""The constructor takes a line with 0 for a blank, and the answer is left in an attribute."""


class Sudoku:
    def __init__(self, line):
        self.cells = [int(digit) for digit in line]

    def taken(self, a):
        return {
            digit
            for b, digit in enumerate(self.cells)
            if a // 9 == b // 9 or a % 9 == b % 9 or (a // 27, a % 9 // 3) == (b // 27, b % 9 // 3)
        }

    def solve(self):
        if 0 not in self.cells:
            return True
        blanks = [cell for cell, digit in enumerate(self.cells) if not digit]
        cell = max(blanks, key=lambda blank: len(self.taken(blank)))
        for digit in set(range(1, 10)) - self.taken(cell):
            self.cells[cell] = digit
            if self.solve():
                return True
        self.cells[cell] = 0
        return False
