"""Rows of strings with "." for a blank, filled in place, and nothing returned."""


class Solver:
    def solve(self, board):
        self.board = board
        self.fill([(r, c) for r in range(9) for c in range(9) if board[r][c] == "."])

    def free(self, cell):
        r, c = cell
        box = [self.board[r // 3 * 3 + i][c // 3 * 3 + j] for i in range(3) for j in range(3)]
        return sorted(set("123456789") - {*self.board[r], *(row[c] for row in self.board), *box})

    def fill(self, blanks):
        if not blanks:
            return True
        r, c = min(blanks, key=lambda cell: len(self.free(cell)))
        for digit in self.free((r, c)):
            self.board[r][c] = digit
            if self.fill([cell for cell in blanks if cell != (r, c)]):
                return True
        self.board[r][c] = "."
        return False
