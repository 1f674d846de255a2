"""A solver as tutorials teach it. It knows nothing of compare.

compare run --set graded --solver examples/backtracking.py:solve --solver cpsat
"""


def solve(board: list[list[int]]) -> bool:
    """Fill the 9x9 board in place. False if it cannot be done."""
    givens = [(row, column) for row in range(9) for column in range(9) if board[row][column]]
    return all(fits(board, *cell) for cell in givens) and search(board)


def search(board: list[list[int]]) -> bool:
    for row in range(9):
        if 0 in board[row]:
            column = board[row].index(0)
            for digit in range(1, 10):
                board[row][column] = digit
                if fits(board, row, column) and search(board):
                    return True
            board[row][column] = 0
            return False
    return True


def fits(board: list[list[int]], row: int, column: int) -> bool:
    """Is this cell's digit alone in its row, its column and its box?"""
    digit, top, left = board[row][column], row - row % 3, column - column % 3
    return (
        board[row].count(digit) == 1
        and [line[column] for line in board].count(digit) == 1
        and sum(line[left : left + 3].count(digit) for line in board[top : top + 3]) == 1
    )
