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
    """A puzzle that any method solves at once: a full grid without its 1s and one diagonal."""
    digits = enumerate(board.plain_solution())
    return Puzzle(board, bytes(d if d > 1 and c % (board.size + 1) else 0 for c, d in digits))


def warm_up_problems(board: Board | None) -> list[Problem]:
    """The problems for a warm-up on a board, or a tiny model if the board is None. A board gets an
    easy puzzle and, if it is small, one that needs guesses, to warm up the search."""
    if board is None:
        constraints = ["all_different(a, b, c)", "a + b == c", "(a, b) in [(1, 2), (3, 1)]"]
        return [Model(dict.fromkeys("abc", "1..3"), constraints)]
    ambiguous = Puzzle(board, bytes(digit if digit > 3 else 0 for digit in board.plain_solution()))
    return [easy_puzzle(board), ambiguous] if board.size <= 9 else [easy_puzzle(board)]
