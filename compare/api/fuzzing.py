"""`compare fuzz`: choosing what to try a solver on, and saving what it fails on.

The search for failures itself is in fuzzer.py.
"""

import contextlib
import json
import math
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from compare.api.arguments import as_list, checking_arguments
from compare.api.fuzzer import Failure, Fuzzer
from compare.api.listener import Listener
from compare.engine.environments import python_for
from compare.engine.lane import Lane, Setup
from compare.engine.settings import Settings
from compare.engine.specs import OneSolver, Spec, parse_spec
from compare.errors import BadInput, unknown
from compare.flags import AnyPath, Names
from compare.puzzles.generating import traps, variant_generator
from compare.puzzles.generating.generator import board_of
from compare.report.commands import reproduce, run_words, with_longer_timeout
from compare.runs.files import grid_field, make_folder, text_field, write_whole
from compare.runs.writer import new_folder
from compare.verify.status import ANSWERED, Status
from solvers import Board, Problem, Puzzle
from solvers.problems.units import RULES

# The statuses of a solve whose answer was checked, and had no fault.
CHECKED = (*ANSWERED, Status.FEASIBLE)
COLUMNS = ["kind", "count", "puzzle", "clues", "detail", "command", "constraints"]


@dataclass
class FuzzResult:
    """What `fuzz` found."""

    failures: pd.DataFrame  # a row for each kind of failure, with the `COLUMNS`
    statuses: Counter[str]  # the number of solves with each status
    slow: Problem | None  # the first problem that timed out; a timeout does not count as a bug
    file: Path | None  # This file holds the problems that failed, in a form that --file reads.
    kinds: Counter[str] = field(default_factory=Counter)  # the number of problems tried, by kind
    # The user asked for these kinds of problem, but the solver answered none of those kinds.
    untested: list[str] = field(default_factory=list)

    @property
    def answers(self) -> int:
        """How many right answers the solver gave."""
        return sum(self.statuses[status] for status in CHECKED)

    def __bool__(self) -> bool:
        """Whether the solver passed: it had no failure, it gave at least one answer, and every kind
        that the user named was tested."""
        return self.failures.empty and self.answers > 0 and not self.untested


@checking_arguments
def fuzz(
    solver: OneSolver,
    *,
    seconds: float = 20.0,
    seed: int = 0,
    size: int | None = None,
    kinds: Names = (),
    timeout: float = 1.0,
    out: AnyPath | None = None,
    listener: Listener | None = None,
) -> FuzzResult:
    """Try a solver on unusual problems for `seconds`, and save those on which it fails."""
    if not 0 < seconds < math.inf:
        raise BadInput("--seconds must be above 0")
    if out and (Path(out).is_file() or any(Path(out).glob("failures.*"))):
        raise BadInput(f"{out} is a file or holds failures already; choose another --out")
    named_kinds = as_list(kinds)
    _check_kinds(named_kinds, size)
    board = _warm_up_board(named_kinds, size)
    spec = parse_spec(solver)
    settings = Settings(timeout=timeout, seed=seed)
    python_for(spec, (listener or Listener()).warn)
    spec = with_known_rules(spec, named_kinds)

    with contextlib.closing(_lane(spec, settings)) as lane:
        can_count = lane.start(board)[spec.label].counts
        fuzzer = Fuzzer(lane, settings, can_count, shrink_s=max(2.0, seconds / 6))
        # A function or program that is given only a grid's digits, and not its rules, is usually
        # written for classic 9x9 Sudoku, and cannot refuse other puzzles.
        is_general = bool(spec.name) or not board or fuzzer.is_told_the_rules()
        try:
            fuzzer.run(_traps(named_kinds, size, is_general), seconds)
        except KeyboardInterrupt:
            if not fuzzer.failures:  # If there are failures, they are reported even after Ctrl-C.
                raise
    if not fuzzer.solves:
        raise BadInput(f"{spec.label} does not support this board or kind, so nothing was tested")
    return _result(fuzzer, spec, named_kinds, out)


def _check_kinds(kinds: list[str], size: int | None) -> None:
    for kind in kinds:
        if kind not in traps.KINDS:
            raise unknown("kind", kind, traps.KINDS)
        if size is not None and kind in variant_generator.KINDS:
            sizes = variant_generator.sizes(kind)
            if size not in sizes:
                raise BadInput(f"--size of {kind} must be one of {', '.join(map(str, sizes))}")


def _warm_up_board(kinds: list[str], size: int | None) -> Board | None:
    """The board on which the solver is warmed up, or None for a model."""
    if kinds == ["model"]:  # A solver that is meant for tiny models may never finish a Sudoku.
        return None
    if size is None or (kinds and "classic" not in kinds):
        return board_of(9)
    return board_of(size)


def _lane(spec: Spec, settings: Settings) -> Lane:
    return Lane(Setup([replace(spec, may_fail=False)], settings))


def _traps(kinds: list[str], size: int | None, is_general: bool) -> dict[str, list[traps.Trap]]:
    """The generators of tricky problems for these kinds and this size. If neither is given, a
    solver that `is_general` gets all of them, and any other gets those for classic 9x9 Sudoku.
    """
    if not is_general:
        return traps.by_family(kinds or ["classic"], [9 if size is None else size])
    if size is None:
        return traps.by_family(kinds or traps.KINDS)
    grids = [kind for kind in traps.KINDS if kind != "model"]
    return traps.by_family(kinds or grids, [size])


def with_known_rules(spec: Spec, kinds: Sequence[str]) -> Spec:
    """Add the option `knows=` to the spec of a function or a program, which declares that the
    solver knows the rules of these kinds of puzzle.

    A user who asks to test a kind implies that the solver is written for that kind. Without the
    option, an answer that breaks the kind's rules would count as `unsupported` and not as a bug.
    """
    rules = "+".join(kind for kind in kinds if kind in RULES)
    recipe = spec.recipe
    if not rules or spec.name or "knows=" in spec.text:
        return spec
    if recipe.kind in ("cmd", "pipe"):
        command = f"knows={rules} {recipe.target}"
        return replace(
            spec, text=f"{recipe.kind}:{command}", recipe=recipe._replace(target=command)
        )
    # Only a function takes `knows=`, so load the code to see whether it is a function or an adapter
    # class.
    with contextlib.closing(_lane(spec, Settings())) as lane:
        is_function = "takes" in lane.start(None)[spec.label].found
    if not is_function:
        return spec
    text = spec.text
    if recipe.kind == "function":
        separator = "," if recipe.options else ":"
        text += f"{separator}knows={rules}"
    options = recipe.options | {"knows": rules}
    return replace(spec, text=text, recipe=recipe._replace(options=options))


def _result(fuzzer: Fuzzer, spec: Spec, named_kinds: list[str], out: AnyPath | None) -> FuzzResult:
    """Save the failures, if there are any, and build the result from the fuzzer's counts."""
    file = None
    rows = []
    if fuzzer.failures:
        failures = list(fuzzer.failures.values())
        file = _save(failures, Path(out) if out else new_folder("fuzz"))
        for number, failure in enumerate(failures, 1):
            rows.append(_failure_row(failure, spec, file, number))
    statuses: Counter[str] = Counter()
    kinds: Counter[str] = Counter()
    for (kind, status), count in fuzzer.solves.items():
        statuses[status] += count
        kinds[kind] += count
    answered = {kind for kind, status in fuzzer.solves if status in CHECKED}
    untested = [kind for kind in named_kinds if kind not in answered]
    table = pd.DataFrame(rows, columns=COLUMNS)
    return FuzzResult(table, statuses, fuzzer.slow, file, kinds, untested)


def as_line(problem: Problem) -> str:
    """A problem on one line, as `--file` reads it."""
    return str(problem) if problem.form == "classic" else json.dumps(problem.as_json())


def _save(failures: list[Failure], folder: Path) -> Path:
    make_folder(folder)
    return _write(folder / "failures", [(failure.problem, failure.kind) for failure in failures])


def _failure_row(failure: Failure, spec: Spec, file: Path, number: int) -> dict[str, object]:
    """Make a failure's row of the table, with the command that reproduces it. If the failure
    depends on earlier problems, this also saves those to a file."""
    problem = failure.problem
    detail = failure.detail
    settings = with_longer_timeout(failure.settings)
    command = reproduce(problem, [spec.text], settings)
    if failure.history:
        earlier = [(each, "history") for each in failure.history]
        file = _write(file.with_name(f"history-{number}"), earlier)
        more = ["--jobs", "1", "--repeat", "3"]
        command = shlex.join(run_words(str(file), [spec.text], settings, more))
        detail += "; only after earlier puzzles, so state may be kept between calls"
    # A solver that was given as an object cannot be named on a command line.
    if spec.recipe.kind == "object":
        words = f"files={str(file)!r}, solvers=[{spec.text}], solutions={settings.solutions}"
        command = f"compare.run({words}, jobs=1)"
    grid = problem.variant
    return {
        "kind": failure.kind,
        "count": failure.count,
        "puzzle": as_line(problem),
        "clues": problem.clues,
        "detail": detail,
        "command": command,
        "constraints": len(grid.cages) + len(grid.less) if grid else len(problem.as_model().trees),
    }


def _write(stem: Path, problems: list[tuple[Problem, str]]) -> Path:
    """Write (problem, level) pairs to a file, and return its path. The file is CSV if all the
    problems are classic puzzles, and JSON Lines otherwise."""
    classics = [
        (problem, level)
        for problem, level in problems
        if isinstance(problem, Puzzle) and problem.form == "classic"
    ]
    if len(classics) < len(problems):
        path = stem.with_suffix(".jsonl")
        lines = [json.dumps({"level": level} | each.as_json()) + "\n" for each, level in problems]
    else:
        # Small boards come first, and within a board the puzzles with most clues. In another order,
        # the file's reader could mistake a line for a truncated puzzle, or for the solution of the
        # puzzle before it.
        classics.sort(key=lambda pair: (pair[0].board.size, -pair[0].clues))
        path = stem.with_suffix(".csv")
        lines = ["puzzle,level\n"]
        lines += [f"{grid_field(each.givens)},{text_field(level)}\n" for each, level in classics]
    write_whole(path, lines)
    return path
