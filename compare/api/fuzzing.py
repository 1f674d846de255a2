"""Hunting for a solver's bugs, and shrinking each to a small problem."""

import contextlib
import json
import math
import re
import shlex
import time
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from os import PathLike
from pathlib import Path
from random import Random

import pandas as pd

from compare.api.arguments import checking_arguments
from compare.api.listener import Listener, Names, as_list
from compare.engine.environments import python_for
from compare.engine.lane import Lane, Setup
from compare.engine.rows import Row
from compare.engine.settings import Settings
from compare.engine.specs import OneSolver, Spec, parse_spec
from compare.errors import BadInput, CannotRun, unknown
from compare.puzzles.generating import shrinking, traps, variant_generator
from compare.puzzles.generating.generator import board_of
from compare.readers.entry import Entry
from compare.report.commands import reproduce, run_words, with_room
from compare.runs.files import grid_field, text_field, write_whole
from compare.runs.writer import new_folder
from compare.verify.status import ANSWERED
from solvers import Problem, Puzzle
from solvers.problems.units import RULES

MAX_FAILURES = 20
ROUND_S = 0.05  # a trap sits out a round for each so long that its last problem took
LIMITS = {"classic": (1, 2, 10), "variant": (1, 2, 10), "model": (1, 2, 300, 300)}  # solutions
RIGHT = (*ANSWERED, "feasible")  # the statuses of a solve that gave the judge something to check
COLUMNS = ["kind", "count", "puzzle", "clues", "detail", "command", "constraints"]


@dataclass
class Failure:
    kind: str
    problem: Problem
    detail: str
    settings: Settings
    history: list[Problem]  # the calls before it, if it does not fail alone
    count: int = 1


@dataclass
class FuzzResult:
    """What `fuzz` found."""

    failures: pd.DataFrame  # kind, count, puzzle, clues, detail, command, constraints
    statuses: Counter[str]
    slow: Problem | None  # the first that timed out, which is no bug
    file: Path | None  # the failures, for --file
    kinds: Counter[str] = field(default_factory=Counter)  # of the problems tried
    untested: list[str] = field(default_factory=list)  # kinds that were named, and got no answer

    @property
    def answers(self) -> int:
        return sum(self.statuses[status] for status in RIGHT)

    def __bool__(self) -> bool:
        """True if it passed, like a `Check`. What was not tested has not passed."""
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
    out: str | PathLike[str] | None = None,
    listener: Listener | None = None,
) -> FuzzResult:
    """Try a solver on odd problems for so many seconds, and save what it fails on."""
    if not (isinstance(seconds, Real) and 0 < seconds < math.inf):
        raise BadInput("--seconds must be above 0")
    if out and (Path(out).is_file() or any(Path(out).glob("failures.*"))):
        raise BadInput(f"{out} is a file or holds failures already; choose another --out")
    for kind in (chosen := as_list(kinds)):
        if kind not in traps.KINDS:
            raise unknown("kind", kind, traps.KINDS)
        if (
            size is not None
            and kind in variant_generator.KINDS
            and size not in (has := variant_generator.sizes(kind))
        ):
            raise BadInput(f"--size of {kind} must be one of {', '.join(map(str, has))}")
    board = board_of(9 if size is None or (chosen and "classic" not in chosen) else size)
    first = None if chosen == ["model"] else board  # a solver of tiny models may never end a Sudoku
    spec, listener = parse_spec(solver), listener or Listener()
    settings = Settings(timeout=timeout, seed=seed)
    python_for(spec, listener.warn)
    spec = knowing(spec, chosen)
    with contextlib.closing(Lane(Setup([replace(spec, may_fail=False)], settings))) as lane:
        counts = lane.start(first)[spec.label].counts
        hunter = Hunter(lane, settings, counts, max(2.0, seconds / 6))
        # Most code that gets only the rows is written for classic 9x9, and has no way to say so.
        is_general = bool(spec.name) or not first or hunter.is_told_the_rules()
        usual = (
            [k for k in traps.KINDS if k != "model" or size is None] if is_general else ["classic"]
        )
        sizes = [size] if size is not None else None if is_general else [9]
        try:
            hunter.hunt(traps.by_family(chosen or usual, sizes), seconds)
        except KeyboardInterrupt:
            if not hunter.failures:
                raise
    if not hunter.statuses:
        raise BadInput(f"{spec.label} does not support this board or kind, so nothing was tested")
    failures = list(hunter.failures.values())
    file = _save(failures, Path(out) if out else new_folder("fuzz")) if failures else None
    rows = [_described(f, spec, file, number) for number, f in enumerate(failures, 1) if file]
    table = pd.DataFrame(rows, columns=COLUMNS)
    untested = [kind for kind in chosen if kind not in hunter.answered_kinds]
    return FuzzResult(table, hunter.statuses, hunter.slow, file, hunter.kinds, untested)


def knowing(spec: Spec, kinds: Sequence[str]) -> Spec:
    """The spec with `knows=` for these kinds, if it is of a function or a program.

    Whoever asks to test a kind says that the solver is written for it. Without this, a bug in
    those very rules would make it `unsupported`.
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
    with contextlib.closing(Lane(Setup([replace(spec, may_fail=False)], Settings()))) as lane:
        is_function = "takes" in lane.start(None)[spec.label].found  # it may be an adapter
    if not is_function:
        return spec
    text = spec.text
    if recipe.kind == "function":
        text += f"{',' if recipe.options else ':'}knows={rules}"
    return replace(
        spec, text=text, recipe=recipe._replace(options=recipe.options | {"knows": rules})
    )


@dataclass
class Hunter:
    lane: Lane
    settings: Settings
    counts: bool  # the solver can look for more than one solution
    shrink_s: float
    failures: dict[str, Failure] = field(default_factory=dict)
    statuses: Counter[str] = field(default_factory=Counter)
    kinds: Counter[str] = field(default_factory=Counter)
    answered_kinds: set[str] = field(default_factory=set)
    history: deque[Problem] = field(default_factory=lambda: deque(maxlen=200))
    slow: Problem | None = None

    def is_told_the_rules(self) -> bool:
        """Whether it takes a problem whose rows do not say everything."""
        return self.attempt(traps.EASY_JIGSAW, self.settings).status != "unsupported"

    def hunt(self, families: Mapping[str, list[traps.Trap]], seconds: float) -> None:
        """Give classic puzzles, variants and models an equal share of the time."""
        turns = {name: self.turns(family, LIMITS[name]) for name, family in families.items()}
        spent = dict.fromkeys(turns, 0.0)
        until = math.inf
        while spent and time.monotonic() < until:
            name = min(spent, key=spent.__getitem__)
            spent[name] += (took := next(turns[name], -1.0))
            if took < 0:
                del spent[name]
            if self.statuses and until == math.inf:  # the first puzzle loads the generator
                until, spent = time.monotonic() + seconds, dict.fromkeys(spent, 0.0)

    def turns(self, family: list[traps.Trap], limits: Sequence[int]) -> Iterator[float]:
        """Try a problem of each trap in turn, for ever, and yield how long each took."""
        rngs = {trap: Random(f"{self.settings.seed} {trap.name}") for trap in family}
        rests, taken = dict.fromkeys(family, 0), set()
        while rests:
            for trap in list(rests):
                rests[trap] -= 1
                if rests[trap] >= 0:
                    continue
                rng, began = rngs[trap], time.monotonic()
                limit, problem = rng.choice(limits) if self.counts else 1, trap.make(rng)
                settings = replace(self.settings, solutions=1 if problem.sense else limit)
                made_s = time.monotonic() - began
                if (row := self.attempt(problem, settings)).status == "unsupported":
                    # A solver may decline one model, for its size say, and take the next.
                    if settings.solutions == 1 and trap not in taken:
                        del rests[trap]
                else:
                    taken.add(trap)
                    self.note(row, settings)
                    rests[trap] = int((made_s + row.reply.wall_s) / ROUND_S)
                    if row.reply.wall_s < ROUND_S:
                        trap.remember(problem)
                yield time.monotonic() - began

    def attempt(self, problem: Problem, settings: Settings, afresh: bool = False) -> Row:
        if afresh:
            for worker in self.lane.workers.values():
                worker.close()
        self.lane.settings = settings
        return self.lane.solve(Entry(problem))[0]

    def note(self, row: Row, settings: Settings) -> None:
        problem, kind = row.entry.puzzle, kind_of(row)
        self.statuses[row.status] += 1
        self.kinds[problem.kind] += 1
        if row.status in RIGHT:
            self.answered_kinds.add(problem.kind)
        self.history.append(problem)
        if row.status == "timeout":
            self.slow = self.slow or problem
        # A bug that shows on classic puzzles is no news on the other kinds.
        if known := self.failures.get(symptom_of(row)) or self.failures.get(kind):
            known.count += 1
        elif kind and len(self.failures) < MAX_FAILURES:
            failure = Failure(kind, problem, row.detail, settings, list(self.history))
            self.failures[kind] = failure
            if kind_of(self.attempt(problem, settings, afresh=True)) == kind:
                failure.history = []
                quick = replace(
                    settings, timeout=min(settings.timeout, 0.05 + 4 * row.reply.wall_s)
                )
                # If shrinking leans on what earlier calls left behind, restart for each try.
                if not self.shrink(failure, quick, afresh=False):
                    self.shrink(failure, quick, afresh=True)
            self.history.clear()

    def shrink(self, failure: Failure, quick: Settings, afresh: bool) -> bool:
        """Whether it has found a problem, as small as time allows, that fails all by itself."""
        until = time.monotonic() + self.shrink_s

        def fails(problem: Problem) -> bool:
            in_time = time.monotonic() < until
            return in_time and kind_of(self.attempt(problem, quick, afresh)) == failure.kind

        problem = shrinking.shrunk(failure.problem, fails)
        if kind_of(row := self.attempt(problem, failure.settings, afresh=True)) != failure.kind:
            return False
        failure.problem, failure.detail = problem, row.detail
        return True


def symptom_of(row: Row) -> str:
    """What failures that are likely one bug have in common; "" if the row shows no bug."""
    if row.status == "error":  # there is no fault, only what the solver's process said
        cause = re.split("[:;]", row.reply.note)[0]
        place = re.search(r"\(\S+:\d+ in \S+\)$", row.reply.note)
        return (
            f"error: {cause} {place[0]}" if place else f"error: {re.sub(r'[0-9]+', 'N', cause):.60}"
        )
    return row.fault.kind if row.fault and row.status == "wrong" else ""


def kind_of(row: Row) -> str:
    symptom, kind = symptom_of(row), row.entry.puzzle.kind
    return f"{symptom} ({kind})" if symptom and kind != "classic" else symptom


def spelled(problem: Problem) -> str:
    """On one line, as `--file` reads it."""
    return str(problem) if _is_classic(problem) else json.dumps(problem.as_json())


def _is_classic(problem: Problem) -> bool:
    return problem.form == "classic"


def _save(failures: list[Failure], folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CannotRun(f"could not make {folder}: {error.strerror}") from None
    return _write(folder / "failures", [(failure.problem, failure.kind) for failure in failures])


def _described(failure: Failure, spec: Spec, file: Path, number: int) -> tuple[object, ...]:
    problem, detail, settings = failure.problem, failure.detail, with_room(failure.settings)
    command = reproduce(problem, [spec.text], settings)
    if failure.history:
        earlier = [(each, "history") for each in failure.history]
        file = _write(file.with_name(f"history-{number}"), earlier)
        more = ["--jobs", "1", "--repeat", "3"]
        command = shlex.join(run_words(str(file), [spec.text], settings, more))
        detail += "; only after earlier puzzles, so state may be kept between calls"
    if spec.recipe.kind == "object":  # it has no name on a command line
        words = f"files={str(file)!r}, solvers=[{spec.text}], solutions={settings.solutions}"
        command = f"compare.run({words}, jobs=1)"
    constraints = sum(
        part[0] in ("cage", "sign", "constraint") for part in shrinking.parts(problem)
    )
    return (
        failure.kind,
        failure.count,
        spelled(problem),
        problem.clues,
        detail,
        command,
        constraints,
    )


def _write(stem: Path, problems: list[tuple[Problem, str]]) -> Path:
    """Problems with their levels: as CSV if all are classic puzzles, and else as JSON Lines."""
    puzzles = [(p, level) for p, level in problems if isinstance(p, Puzzle) and _is_classic(p)]
    if len(puzzles) < len(problems):
        lines = [f"{json.dumps({'level': level} | p.as_json())}\n" for p, level in problems]
        write_whole(path := stem.with_suffix(".jsonl"), lines)
        return path
    # In this order no reader takes one for the torn end, or the solution, of the one before.
    puzzles.sort(key=lambda pair: (pair[0].board.size, -pair[0].clues))
    lines = [f"{grid_field(puzzle.givens)},{text_field(level)}\n" for puzzle, level in puzzles]
    write_whole(path := stem.with_suffix(".csv"), ["puzzle,level\n", *lines])
    return path
