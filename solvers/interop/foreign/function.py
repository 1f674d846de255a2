"""The adapter for a user's Python function or method.

It finds out on an easy puzzle which shape of grid the code takes, and where it leaves its answer.
docs/add-your-solver.md lists what is accepted.
"""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import filterfalse, islice, product
from typing import Any, NamedTuple

from solvers.contract import Answer, BadOption, Pass, Report, Solver, SolverFault
from solvers.interop.foreign.calling import SIGNATURES, Arguments, Callee
from solvers.interop.foreign.printed import says_none
from solvers.interop.foreign.probing import KnownRules
from solvers.interop.foreign.shapes import SHAPES, annotated_shape, read_grid, read_values, score
from solvers.interop.foreign.textbook import PAIRED, as_textbook, has_all_different
from solvers.options import read_threads
from solvers.problems.board import Board
from solvers.problems.grids import Puzzle
from solvers.problems.problem import Problem


class PreparedCall(NamedTuple):
    """One call of the user's code, with its arguments made before the clock starts."""

    problem: Problem
    grid: Any
    counters: dict[str, int]
    ask: Callable[[], Any]


class AnswerPlace(NamedTuple):
    """A place where the user's code may leave its answer."""

    description: str  # how run.json names this place
    is_filled: bool = False  # whether the code fills a grid here instead of returning one
    attribute: str = ""  # the attribute of the instance or result that holds the grid, if any


YIELDED = AnswerPlace("yielded")
RETURNED = AnswerPlace("returned")
IN_THE_ARGUMENT = AnswerPlace("in place", is_filled=True)
NOWHERE = AnswerPlace("none to the warm-up puzzle, in any shape")

# This matches the names of the variables that a decomposition adds. A user's function need not give
# them values.
_ADDED = re.compile(r"helper\d+")
FILLED_BUT_NONE = "it filled the board but returned None: return True"


class Function(Solver):
    """Calls `function(grid)`.

    A method of `owner` is called on a new instance for each puzzle, and the grid goes to whichever
    of the constructor and the method asks for it.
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
        self.function = function
        self.owner = owner
        self.globals = getattr(function, "globals", ())
        self.callee = Callee(function, settings, method=owner is not None)
        self.constructor = Callee(owner, settings) if owner else None
        self.threads = self.declared_threads(settings.pop("threads", None))
        callees = self.share_grid(name, settings)
        parameter = next(callee.grid_parameter for callee in callees if callee.grid_parameter)

        self.named_problem = any(
            "problem" in callee.named and "problem" not in callee.options for callee in callees
        )
        self.problem_only = parameter.name == "problem"
        first = "problem" if self.problem_only else annotated_shape(parameter.annotation)
        self.shapes = [takes] if takes else list(dict.fromkeys([first, *SHAPES]))
        if any(callee.is_textbook for callee in callees):
            # The form solve(variables, domains, constraints) has no objective and no global
            # constraints.
            self.shapes = ["textbook"]
            self.optimises = False
            self.globals = ()
        self.takes_seed = any(callee.takes_seed for callee in callees)
        self.counts = inspect.isgeneratorfunction(function)
        self.instance: Any = None  # the instance that was made for the latest call
        # If the code neither returns its answer nor leaves it in the argument, this names the
        # attribute that holds it.
        self.attribute = ""
        # This is true if the code fills a grid in place and does not return True to say so.
        self.silent = False
        self.take(self.shapes[0])

    def declared_threads(self, option: str | None) -> Any:
        """The number of threads that the user's code uses.

        If the code has a parameter `threads`, the number is that parameter's value. Otherwise it
        comes from the option `threads=N`, or else from an attribute `threads` of the function.
        """
        for callee in filter(None, [self.callee, self.constructor]):
            if "threads" in callee.options:
                return callee.options["threads"]
            if "threads" in callee.named:
                return callee.named["threads"].default
        if option is not None:
            return read_threads(option)
        return getattr(self.function, "threads", 1)

    def share_grid(self, name: str, settings: Mapping[str, str]) -> list[Callee]:
        """Decide whether the constructor or the method gets the grid.

        An option that neither of them has is refused.
        """
        callee, constructor = self.callee, self.constructor
        callees = [constructor, callee] if constructor else [callee]
        unknown = [key for key in settings if not any(key in c.options for c in callees)]
        if unknown:
            own = [key for c in callees for key in list(c.named)[1:]]
            known = dict.fromkeys(["takes", "knows", *own, "threads"])
            raise BadOption(f"{name} has no option {unknown[0]}; it has {', '.join(known)}")
        for each in callees:
            each.check(name)
        # The constructor and the method each get the grid if they require it. If neither does, the
        # constructor is preferred.
        if constructor and not callee.needs_grid and constructor.grid_parameter:
            callee.grid_parameter = None
        elif constructor and not constructor.needs_grid:
            constructor.grid_parameter = None
        if not any(each.grid_parameter for each in callees):
            raise SolverFault(
                f"{name} must take one argument, the puzzle; code that reads its puzzle itself is "
                f"a program, to be run with cmd:. {SIGNATURES}"
            )
        return callees

    def take(self, shape: str) -> None:
        """From now on, pass problems in this shape."""
        self.shape = shape
        self.found = {"takes": shape}
        self.sees_problem = shape == "problem" or (self.named_problem and not self.problem_only)
        if shape == "textbook":
            self.forms = ("model",)
        elif self.sees_problem:
            self.forms = ("classic", "units", "model")
        else:
            self.forms = ("classic", "units")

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
        """Find the shape in which the code solves an easy puzzle, and where its answer is left.

        If the code solves the puzzle in no shape, it gets the shape in which it fills the most
        cells.
        """
        if self.shape == "textbook":
            return
        board = Board.of_size(9)  # Much code handles only 9x9, so that size is tried too.
        usual = Puzzle(board, bytes(digit * (digit > 1) for digit in board.plain_solution()))
        puzzles = [puzzle] if puzzle.board == board else [puzzle, usual]
        best_score = 0.0
        best = (self.shapes[0], NOWHERE, False)
        for easy, shape in product(puzzles, self.shapes):
            self.take(shape)
            try:
                result, places = self.attempt(easy)
            # An exception most likely means that the shape is wrong. If it is a real bug in the
            # user's code, the run's puzzles will show it.
            except BaseException:
                continue
            for place, held in places.items():
                points = score(easy, read_grid(held, easy.board.size))
                if points > best_score:
                    best_score = points
                    best = (shape, place, result is True)
            if best_score == 1:
                break
        shape, place, returned_true = best
        self.take(shape)
        self.attribute = place.attribute
        self.silent = place.is_filled and not returned_true
        self.found = {"takes": shape, "answer": place.description}

    def attempt(self, puzzle: Puzzle) -> tuple[Any, dict[AnswerPlace, Any]]:
        """Call the code once. Return its result, and what each possible answer place holds."""
        question = self.before_solve(puzzle)
        result = question.ask()
        if isinstance(result, Iterator):
            self.counts = True
            return result, {YIELDED: next(result, None)}
        result = _unwrapped(result)[0]
        places = {RETURNED: result, IN_THE_ARGUMENT: question.grid}
        for holder in (result, self.instance):
            for name, held in getattr(holder, "__dict__", {}).items():
                places[AnswerPlace(f"in .{name}", is_filled=True, attribute=name)] = held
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
        # Each solution is copied as it is yielded, since a generator often yields one grid that it
        # goes on changing.
        found = [_solution(question.problem, one, yielded=True) for one in islice(result, limit)]
        return Answer(found, len(found) < limit, question.counters)

    def optimise(self, question: PreparedCall, report: Report) -> Any:
        """Report each solution that the code yields. If it returns True, it claims the optimum."""
        result = question.ask()
        while isinstance(result, Iterator):
            try:
                report(_solution(question.problem, next(result), yielded=True))
            except StopIteration as end:
                last = _plain(end.value)
                if last is not None and not isinstance(last, bool):
                    report(_solution(question.problem, last))
                return Answer([], last is True, question.counters)
        return result

    def after_solve(self, puzzle: Problem, result: Any) -> Answer:
        question = self.question
        if isinstance(result, Answer):
            return result
        solution = _read(puzzle, result)
        if solution is not None:
            return Answer([solution], False, question.counters)
        result, reported = _unwrapped(result)
        counters = question.counters | reported
        if _means_none(result):
            return Answer([], True, counters)
        if not (result is True or result is None or self.silent):
            return Answer([_solution(puzzle, result)], False, counters)
        return self.answer_left_in_place(puzzle, result, counters)

    def answer_left_in_place(
        self, puzzle: Problem, result: Any, counters: dict[str, int]
    ) -> Answer:
        """The answer of code that has not returned its grid, but may have filled one."""
        held = None if self.shape == "textbook" else self.question.grid
        if self.attribute:
            held = getattr(result, self.attribute, getattr(self.instance, self.attribute, None))
        if result is True:
            return Answer([_solution(puzzle, held)], False, counters)
        solution = _read(puzzle, held)
        full = solution is not None and all(solution)
        if full and self.silent:
            return Answer([_solution(puzzle, held)], False, counters)
        if full and puzzle.clues < len(solution or ()):
            return Answer([], True, counters, note=FILLED_BUT_NONE)
        return Answer([], True, counters)


def _shaped(problem: Problem, shape: str) -> Any:
    """The problem in the shape that the code takes.

    The result is None if the shape is one for grids, and the problem is not a grid.
    """
    if shape == "textbook":
        return as_textbook(problem.as_model())
    if isinstance(problem, Puzzle):
        return SHAPES[shape](problem.givens, problem.board.size)
    return problem.variant and SHAPES[shape](problem.variant.givens, problem.variant.size)


def _read(problem: Problem, value: Any) -> Sequence[Any] | None:
    """The solution that a value holds, or None if it holds none."""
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
    """Read the solution that a value holds, or raise SolverFault if it holds none."""
    solution = _read(problem, value)
    if solution is not None:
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
        # A mapping of 16 or more items could be a 4x4 grid, and so is not taken for counters.
        if isinstance(others[-1], Mapping) and len(others[-1]) < 16:
            counters = dict(others.pop())
        grids = [other for other in others if hasattr(other, "__len__")]
        result = grids[0] if grids and first is True else first
    return _plain(result), counters


def _plain(value: Any) -> Any:
    """Convert a NumPy array or scalar to plain Python, and leave other values as they are."""
    return value.tolist() if hasattr(value, "tolist") else value


def _means_none(result: Any) -> bool:
    if isinstance(result, str):
        return not result or says_none(result)
    return result is False or (isinstance(result, list | tuple | dict) and not result)
