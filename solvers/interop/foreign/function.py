"""A user's Python function or method as a solver."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import filterfalse, islice
from typing import Any, NamedTuple

from solvers.contract import Answer, BadOption, Pass, Report, Solver, SolverFault
from solvers.interop.foreign.calling import SIGNATURES, Arguments, Callee
from solvers.interop.foreign.printed import says_none
from solvers.interop.foreign.probing import KnownRules
from solvers.interop.foreign.shapes import SHAPES, annotated_shape, read_grid, read_values, score
from solvers.interop.foreign.textbook import PAIRED, as_textbook, has_all_different
from solvers.problems.board import Board
from solvers.problems.grids import Puzzle
from solvers.problems.problem import Problem


class PreparedCall(NamedTuple):
    """One call, made ready off the clock."""

    problem: Problem
    grid: Any
    counters: dict[str, int]
    ask: Callable[[], Any]


_ADDED = re.compile(r"helper\d+")  # by a decomposition; a function need not give them values
FILLED_BUT_NONE = "it filled the board but returned None: return True"


class Function(Solver):
    """Calls `function(grid)`. A method of `owner` is called on a new instance for each puzzle,
    and the grid goes to whichever of the constructor and the method asks for it.
    """

    passes = (Pass.LISTING,)
    deterministic = False
    optimises = True
    _advice = ", which need solve(problem) or solve(variables, domains, constraints)"

    def __init__(
        self,
        name: str,
        function: Callable[..., Any],
        settings: Mapping[str, str],
        owner: Any = None,
    ) -> None:
        settings = dict(settings)
        takes = settings.pop("takes", "")
        if takes and takes not in (*SHAPES, "problem"):
            raise BadOption(f"takes is one of {', '.join(SHAPES)} or problem, not {takes!r}")
        self.known_rules = KnownRules(self, settings.pop("knows", ""))
        self.function, self.owner = function, owner
        self.globals = getattr(function, "globals", ())
        self.callee = Callee(function, settings, method=owner is not None)
        self.constructor = Callee(owner, settings) if owner else None
        callees = self.share_grid(name, settings)
        slot = next(callee.slot for callee in callees if callee.slot)

        self.named_problem = any(
            "problem" in callee.named and "problem" not in callee.options for callee in callees
        )
        self.problem_only = slot.name == "problem"
        first = "problem" if self.problem_only else annotated_shape(slot.annotation)
        self.shapes = [takes] if takes else list(dict.fromkeys([first, *SHAPES]))
        if any(callee.is_textbook for callee in callees):  # it is never told of an objective
            self.shapes, self.optimises, self.globals = ["textbook"], False, ()
        self.takes_seed = any(callee.takes_seed for callee in callees)
        self.counts = inspect.isgeneratorfunction(function)
        self.instance: Any = None  # of the latest call
        self.attribute = ""  # that holds the answer, if it is neither returned nor in the argument
        self.silent = False  # it fills a grid, and does not return True to say so
        self.take(self.shapes[0])

    def share_grid(self, name: str, settings: Mapping[str, str]) -> list[Callee]:
        """Decide whether the constructor or the method gets the grid, and check the rest."""
        callee, constructor = self.callee, self.constructor
        callees = [constructor, callee] if constructor else [callee]
        if unknown := [key for key in settings if not any(key in c.options for c in callees)]:
            known = ["takes", "knows", *(key for c in callees for key in list(c.named)[1:])]
            raise BadOption(f"{name} has no option {unknown[0]}; it has {', '.join(known)}")
        for each in callees:
            each.check(name)
        if (
            constructor
            and callee.slot
            and not constructor.needs_grid
            and (callee.needs_grid or not constructor.slot)
        ):
            constructor.slot = None
        elif constructor and not callee.needs_grid:
            callee.slot = None
        if not any(each.slot for each in callees):
            raise SolverFault(
                f"{name} must take one argument, the puzzle; code that reads its puzzle itself is "
                f"a program, to be run with cmd:. {SIGNATURES}"
            )
        return callees

    def take(self, shape: str) -> None:
        self.shape, self.found = shape, {"takes": shape}
        self.sees_problem = shape == "problem" or (self.named_problem and not self.problem_only)
        self.forms = ("classic", "units", "model") if self.sees_problem else ("classic", "units")
        if shape == "textbook":
            self.forms = ("model",)

    def caveats(self, problem: Any) -> list[str]:
        return [PAIRED] if self.shape == "textbook" and has_all_different(problem) else []

    def supports(self, board: Board) -> bool:
        if self.sees_problem:
            return True
        if board.regions:
            return False
        self.known_rules.require(board)
        return True

    def rehearse(self, puzzle: Puzzle) -> None:
        """Find the shape in which it solves an easy puzzle, and where it leaves the answer.

        A faulty solver gets the shape in which it fills the most cells.
        """
        if self.shape == "textbook":
            return
        board = Board.of_size(9)  # much code knows no other
        usual = Puzzle(board, bytes(digit * (digit > 1) for digit in board.plain_solution()))
        puzzles = [puzzle] if puzzle.board == board else [puzzle, usual]
        best, chosen = 0.0, (self.shapes[0], "", False, "")
        for easy, shape in [(easy, shape) for easy in puzzles for shape in self.shapes]:
            self.take(shape)
            try:
                result, places = self.attempt(easy)
            except BaseException:  # most likely the wrong shape; else the real puzzles will show it
                continue
            for where, held in places.items():
                if (points := score(easy, read_grid(held, easy.board.size))) > best:
                    silent = where.startswith("in ") and result is not True
                    attribute = where.removeprefix("in .") if where.startswith("in .") else ""
                    best, chosen = points, (shape, attribute, silent, where)
            if best == 1:
                break
        shape, self.attribute, self.silent, where = chosen
        self.take(shape)
        self.found = {"takes": shape, "answer": where or "none to the warm-up puzzle, in any shape"}

    def attempt(self, puzzle: Puzzle) -> tuple[Any, dict[str, Any]]:
        """What a call returns, and each place where its answer may be."""
        question = self.before_solve(puzzle)
        result = question.ask()
        if isinstance(result, Iterator):
            self.counts = True
            return result, {"yielded": next(result, None)}
        result = _unwrapped(result)[0]
        places = {"returned": result, "in place": question.grid}
        for holder in (result, self.instance):
            places |= {f"in .{key}": held for key, held in getattr(holder, "__dict__", {}).items()}
        return result, places

    def before_solve(self, puzzle: Problem) -> PreparedCall:
        counters: dict[str, int] = {}
        extras: dict[str, Any] = {"counters": counters}
        if self.sees_problem:
            extras["problem"] = puzzle.as_json()
        grid = extras.get("problem") if self.shape == "problem" else _shaped(puzzle, self.shape)
        arguments, keywords = self.callee.arguments(grid, extras, self.solver_seed)
        self.instance = None
        if not self.constructor:
            ask = partial(self.function, *arguments, **keywords)
        else:
            for_class = self.constructor.arguments(grid, extras, self.solver_seed)
            ask = partial(self.on_a_new_instance, for_class, arguments, keywords)
        self.question = PreparedCall(puzzle, grid, counters, ask)
        return self.question

    def on_a_new_instance(self, for_class: Arguments, arguments: Any, keywords: Any) -> Any:
        self.instance = self.owner(*for_class[0], **for_class[1])
        return self.function(self.instance, *arguments, **keywords)

    def solve(self, question: PreparedCall, limit: int) -> Any:
        result = question.ask()
        if not (self.counts and isinstance(result, Iterator)):
            return result
        # Each is read at once, since a generator often yields one grid that it goes on changing.
        found = [_solution(question.problem, one, yielded=True) for one in islice(result, limit)]
        return Answer(found, len(found) < limit, question.counters)

    def optimise(self, question: PreparedCall, report: Report) -> Any:
        """What it yields is better and better, and only `return True` claims the optimum."""
        result = question.ask()
        while isinstance(result, Iterator):
            try:
                report(_solution(question.problem, next(result), yielded=True))
            except StopIteration as end:
                if (last := _plain(end.value)) is not None and not isinstance(last, bool):
                    report(_solution(question.problem, last))
                return Answer([], last is True, question.counters)
        return result

    def after_solve(self, puzzle: Problem, result: Any) -> Answer:
        question = self.question
        if isinstance(result, Answer):
            return result
        if (solution := _read(puzzle, result)) is not None:
            return Answer([solution], False, question.counters)
        result, reported = _unwrapped(result)
        counters = question.counters | reported
        if _means_none(result):
            return Answer([], True, counters)
        if not (result is True or result is None or self.silent):
            return Answer([_solution(puzzle, result)], False, counters)
        held = None if self.shape == "textbook" else question.grid
        if self.attribute:
            held = getattr(result, self.attribute, getattr(self.instance, self.attribute, None))
        if result is True:
            return Answer([_solution(puzzle, held)], False, counters)
        solution = _read(puzzle, held)
        full = solution is not None and all(solution)
        if full and self.silent:
            return Answer([_solution(puzzle, held)], False, counters)
        filled = full and puzzle.clues < len(solution or ())
        return Answer([], True, counters, note=FILLED_BUT_NONE if filled else "")


def _shaped(problem: Problem, shape: str) -> Any:
    """The givens, or None for a model that is no grid."""
    if shape == "textbook":
        return as_textbook(problem.as_model())
    if isinstance(problem, Puzzle):
        return SHAPES[shape](problem.givens, problem.board.size)
    return problem.variant and SHAPES[shape](problem.variant.givens, problem.variant.size)


def _read(problem: Problem, value: Any) -> Sequence[Any] | None:
    if isinstance(problem, Puzzle):
        return read_grid(value, problem.board.size)
    if problem.variant:
        return read_grid(value, problem.variant.size)
    names = problem.names
    return (
        read_values(value, names)
        or read_values(value, [*filterfalse(_ADDED.fullmatch, names)])
        or None
    )


def _solution(problem: Problem, value: Any, yielded: bool = False) -> Sequence[Any]:
    if (solution := _read(problem, value)) is not None:
        return solution
    size = problem.variant.size if problem.variant else 0
    wanted = f"{size} rows of {size}" if size else "a value for each variable"
    if yielded:
        raise SolverFault(f"yielded {value!r:.60}, not {wanted}")
    raise SolverFault(f"returned {value!r:.60}, not {wanted}, None, True or False")


def _unwrapped(result: Any) -> tuple[Any, dict[str, int]]:
    """The answer and the counters in a result such as (grid, {"guesses": 3}) or (True, grid)."""
    counters: dict[str, int] = {}
    if isinstance(result, tuple) and len(result) in (2, 3):
        first, *others = result
        if isinstance(others[-1], Mapping) and len(others[-1]) < 16:  # more would be cells
            counters = dict(others.pop())
        grids = [other for other in others if hasattr(other, "__len__")]
        result = grids[0] if grids and first is True else first
    return _plain(result), counters


def _plain(value: Any) -> Any:
    """NumPy's arrays and truth values as Python's."""
    return value.tolist() if hasattr(value, "tolist") else value


def _means_none(result: Any) -> bool:
    if isinstance(result, str):
        return not result or says_none(result)
    return result is False or (isinstance(result, list | tuple | dict) and not result)
