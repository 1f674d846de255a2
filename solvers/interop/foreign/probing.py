"""Finding out whether code that gets only the givens knows the rules of a board.

The givens do not say which rules hold, so such code is not at fault if it answers by other rules.
We assume that the code is for classic Sudoku with the usual boxes. It gets any other board only if
its user says that it knows the board's rules, or if it solves the *probes*, which are easy puzzles
that need those rules.
"""

from solvers.contract import BadOption, Solver, Unsupported
from solvers.interop.foreign.shapes import score
from solvers.problems.board import Board, parse_grid
from solvers.problems.grids import Puzzle
from solvers.problems.units import RULES

# These are the values of `knows=`. "classic" says that the code handles boxes of an unusual shape.
KNOWABLE = ("classic", *RULES)

# There are two probes for each kind of board. Without the diagonal or window rule, each has so many
# solutions that a solver will not get both right by luck.
PROBES = {
    "diagonal": (
        "..9...8.66...8.4..41.....3..3.9..2........9.....7.2......4..6...4.........72...1.",
        ".64....952.58..........73.6....7.65...6........9.....3.....39...4...27..9.......2",
    ),
    "windoku": (
        "3...4.....1....53..6..82...5.2....83.....9..7..6.7..4.6....1..........5..........",
        "...2..3...6.379..........5.64..8...2.5...7.4.83...........2.6..4..9.3........5...",
    ),
    "diagonal+windoku": (
        ".2.1.58.6.4...8.23...29.54........6.......29......9.....4.....9..6...48..........",
        ".714....63..8...24......7.8...76......3.51..7....345........67..........1........",
    ),
    "diagonal+latin": (
        "3.9.4..7....7.61381....849.41...2..964...97......8..647..4..52.87....2.1.8....3..",
        "..1.2....4....56.9..64..8..7.39........3..79...72189..8...972.35.98..1.2.8.7...21",
    ),
}


class KnownRules:
    """Decides on which boards a function or a program is judged, and on which it is unsupported."""

    def __init__(self, solver: Solver, declared: str) -> None:
        """`declared` is the value of `knows=`, such as "diagonal+windoku", or is empty."""
        self.solver = solver
        self.declared = set(declared.split("+")) if declared else set()
        if not self.declared.issubset(KNOWABLE):
            raise BadOption(f"knows is one of {', '.join(KNOWABLE)}, not {declared!r}")
        # For each board that has been tried, this says whether the solver solved its probes.
        self.shown: dict[Board, bool] = {}

    def require(self, board: Board) -> None:
        """Raise Unsupported, unless the solver knows the rules of this board."""
        if board == Board.of_size(board.size) or self.declared.issuperset(board.kind.split("+")):
            return
        if board not in self.shown:
            puzzles = probes(board)
            self.shown[board] = bool(puzzles) and all(map(self.solves, puzzles))
        if not self.shown[board]:
            what = board.kind if board.rules else f"{board.box} boxes"
            raise Unsupported(
                f"it is not told the rules, and has not shown that it knows those of {what}; "
                f"if it does, say knows={board.kind}"
            )

    def solves(self, puzzle: Puzzle) -> bool:
        solver = self.solver
        try:
            answer = solver.after_solve(puzzle, solver.solve(solver.before_solve(puzzle), 1))
        except (Exception, SystemExit):  # code for other rules may fail in any way
            return False
        return any(score(puzzle, solution) == 1 for solution in answer.solutions)


def probes(board: Board) -> list[Puzzle]:
    """Puzzles that naked singles solve by the board's rules, and that other rules get wrong."""
    if board.kind in ("classic", "latin"):
        # This solution is invalid for boxes of any other shape, so it is enough to blank the 1s and
        # the first row.
        rest = board.plain_solution()[board.size :].replace(b"\1", b"\0")
        return [Puzzle(board, bytes(board.size) + rest)]
    lines = PROBES.get(board.kind, ())
    return [Puzzle(Board(3, 3, board.rules), parse_grid(line)) for line in lines]
