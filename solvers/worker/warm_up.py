"""The easy problems that a solver gets before it is timed."""

from solvers import Board, Model, Problem, Puzzle


def practice_board(problem: Problem) -> Board | None:
    """Problems share a warm-up if they have the same: None for models. A board with other units
    practises on a classic one, so that a thousand jigsaws need no more than one.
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
    """On a small board, also one that takes a guess or two, so that the search is warm as well."""
    if board is None:
        constraints = ["all_different(a, b, c)", "a + b == c", "(a, b) in [(1, 2), (3, 1)]"]
        return [Model(dict.fromkeys("abc", "1..3"), constraints)]
    ambiguous = Puzzle(board, bytes(digit * (digit > 3) for digit in board.plain_solution()))
    return [easy_puzzle(board), ambiguous] if board.size <= 9 else [easy_puzzle(board)]
