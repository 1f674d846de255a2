"""Run folders with chosen times and statuses, written by the real writer."""

import contextlib
from pathlib import Path
from random import Random

from typer.testing import CliRunner

import compare
from compare.cli import app
from compare.engine.facts import SolverInfo
from compare.engine.machine import Machine
from compare.engine.rows import Improvement, Row
from compare.engine.settings import Settings
from compare.puzzles.selection import Source
from compare.puzzles.symmetry import shuffled
from compare.readers.entry import Entry
from compare.runs.columns import FORMAT
from compare.runs.manifest import Manifest, SolverRecord
from compare.runs.writer import Writer, digest_of
from compare.verify.fault import Fault, FaultKind
from solvers import Board, Model, Puzzle
from solvers.worker.wire import Reply

BOARD = Board.of_size(9)
MACHINE = Machine("Some CPU", 2, 8.0, "Linux x86_64", "3.11.0")


def stored(folder, solves, *, first=0, machine=MACHINE, yardstick=1e-4, guesses=0, **settings):
    """`solves` has a list for each solver: per puzzle a time, a status, or a Reply.
    `yardstick` is the time of all three, unless a Reply has its own.
    """
    settings, count = Settings(**settings), len(next(iter(solves.values())))
    entries, rows = [], []
    for index in range(1, count + 1):
        grid = shuffled(Puzzle(BOARD, BOARD.plain_solution()), Random(first + index))
        entries.append(Entry(grid.with_given(0, 0), "made", index, solution=grid.givens))
    for label, outcomes in solves.items():
        for entry, outcome in zip(entries, outcomes, strict=True):
            status = outcome if isinstance(outcome, str) else "solved"
            wall = {"solved": outcome, "timeout": settings.timeout}.get(status, 1e-6)
            reply = outcome if isinstance(outcome, Reply) else Reply("", wall, wall)
            answer = entry.solution if status == "solved" else b""
            reply = reply._replace(
                solutions=(answer,) * bool(answer),
                yardsticks=reply.yardsticks if any(reply.yardsticks) else (yardstick,) * 3,
                counters={"guesses": guesses},
            )
            repeats = range(1, settings.repeat + 1)
            rows += [Row(entry, n, label, status, answer, "", reply, "host") for n in repeats]
    stored_rows(folder, rows, settings=settings, machine=machine)
    return compare.load_run(folder)


def reported(*words, code=0):
    """What `compare report` prints. It runs in this process, which spares the imports."""
    done = CliRunner().invoke(app, ["report", *words], catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done.stdout


def model_entry(index, sense="", **about):
    """A model of which every small number is a solution, and its own objective."""
    goal = {sense: "x"} if sense else {}
    spare = f"{index}{about.get('formulation', '')}"
    model = Model({"x": "-1000..1000", f"y{spare}": [0]}, [], **goal)
    return Entry(model, "made", index, **({"id": f"p{index}"} | about))


def model_row(entry, solver, status, wall, steps=(), repeat=1, seed=None, doubted=False):
    """`steps` are the times and the values of its solutions, each perhaps with a bound."""
    curve = tuple(Improvement(*step) for step in steps)
    values = [step.objective for step in curve if step.objective is not None]
    answer = (values[-1] if values else 0, 0) if status in ("solved", "feasible") else b""
    reply = Reply("", wall, wall, solutions=(answer,) * bool(answer))
    fault = Fault((), "no second solver", FaultKind.UNCONFIRMED) if doubted else None
    return Row(entry, repeat, solver, status, answer, "", reply, "host", fault, curve, seed)


def stored_models(folder, rows, **settings):
    repeats = max(row.repeat for row in rows)
    stored_rows(folder, rows, settings=Settings(repeat=repeats, **settings))
    return compare.load_run(folder)


def stored_rows(folder, rows, folder_format=FORMAT, *, settings=None, machine=MACHINE):
    """A run of just these rows, with their puzzles and solvers."""
    entries = list({id(row.entry): row.entry for row in rows}.values())
    labels, count = dict.fromkeys(row.solver for row in rows), len(entries)
    facts = SolverInfo("", "0" * 12, counts=True, deterministic=True, floor_s=1e-7)
    manifest = Manifest(
        folder_format, compare.__version__, "", "a test", settings or Settings(), 0, 1, False,
        [Source("made", available=count, taken=count)], count, digest_of(entries),
        [SolverRecord(label, "mrv", "adapter", loaded=facts) for label in labels], machine,
    )  # fmt: skip
    with contextlib.closing(Writer(Path(folder))) as writer:
        writer.begin(manifest, entries)
        writer.append(rows)


def sentences_of(run):
    """The verdict, and the warnings that stand beside it."""
    return [paragraph.text for paragraph in run.document.verdict]
