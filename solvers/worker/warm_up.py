"""The easy problems that a solver gets before it is timed."""

from solvers import Board, Model, Problem, Puzzle


def practice_board(problem: Problem) -> Board | None:
    """The board on which a solver is warmed up for this problem, or None for a model.

    A board with unusual units counts as a classic one, so that a thousand jigsaws share a warm-up.
    """
    if type(problem) is not Puzzle:
        return None
    board = problem.board
    return board if board.form == "classic" else Board.of_size(board.size)


def easy_puzzle(board: Board) -> Puzzle:
    """A full grid without its 1s and the cells of a diagonal: any method solves it at once."""
    digits = enumerate(board.plain_solution())
    return Puzzle(board, bytes(d if d > 1 and c % (board.size + 1) else 0 for c, d in digits))


def warm_up_problems(board: Board | None) -> list[Problem]:
    """An easy problem. A small board also gets one that needs guesses, to warm up the search."""
    if board is None:
        constraints = ["all_different(a, b, c)", "a + b == c", "(a, b) in [(1, 2), (3, 1)]"]
        return [Model(dict.fromkeys("abc", "1..3"), constraints)]
    ambiguous = Puzzle(board, bytes(digit if digit > 3 else 0 for digit in board.plain_solution()))
    return [easy_puzzle(board), ambiguous] if board.size <= 9 else [easy_puzzle(board)]
