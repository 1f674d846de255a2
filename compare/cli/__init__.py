"""The command line. Each command has a file, which parses flags, calls `compare.api` and prints.

A command imports `compare.api` only when it runs, so that `compare --help` is quick.
"""

import atexit
import gc
import os
import signal
import sys
import traceback
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from compare.cli import (
    check,
    diff,
    fuzz,
    gate,
    output,
    report,
    run,
    sets,
    solve,
    solvers,
    tune,
    why,
)
from compare.cli.options import GroupedCommand
from compare.errors import CannotRun, CompareError, refuse_windows
from compare.text import one_line
from solvers import __version__


class Commands(TyperGroup):
    """The group of all commands."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except (EOFError, BrokenPipeError) as error:
            # Typer would exit with code 1 on these errors, but our code 1 means a wrong answer.
            raise CannotRun(_unexpected(error)) from error


app = typer.Typer(
    cls=Commands,
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command(cls=GroupedCommand)(run.run)
# A puzzle that starts with a dash for a blank looks like a flag. So `solve` and `why` accept
# unknown flags, and check them themselves.
app.command(cls=GroupedCommand, context_settings={"ignore_unknown_options": True})(solve.solve)
app.command(cls=GroupedCommand, context_settings={"ignore_unknown_options": True})(why.why)
app.command(cls=GroupedCommand)(report.report)
app.command(cls=check.Comparing)(gate.gate)
app.command(cls=check.Comparing)(gate.history)
app.command(cls=check.Comparing)(check.check)
app.command(cls=GroupedCommand)(diff.diff)
app.command(cls=GroupedCommand)(tune.tune)
app.command(cls=GroupedCommand)(fuzz.fuzz)
app.command(cls=GroupedCommand)(solvers.solvers)
app.add_typer(sets.app, name="sets")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"compare {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Run the same Sudoku puzzles, or any constraint problems, through different solvers, verify
    every answer, and time them. For a model of your own, diff says whether a change has altered its
    solutions, why explains "no solution", and tune finds the best options of its solver.

    Start with: compare run --set 17hint

    Exit codes: 0 done; 1 a wrong answer, a disagreement, a problem that is no longer answered,
    models whose solutions differ, or a result that contradicts --known; 2 bad usage or input, or
    "cannot tell" with --strict; 3 slower or larger; 4 could not do the job; 130 interrupted.
    """


def _collect_garbage_less_often() -> None:
    """Make Python's garbage collector run less often, and skip its work at exit. Libraries make
    many objects that live to the end, and a short run would spend much of its time scanning them.
    """
    gc.set_threshold(250_000)
    atexit.register(gc.freeze)


def main() -> None:
    """Run a command, and turn any error into one line and an exit code."""
    _collect_garbage_less_often()
    # The idle threads of numpy's OpenBLAS would take processor time from the solvers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # `python -m` puts the current folder on the import path. It is removed, since a user's file
    # such as random.py would hide the library of that name.
    if sys.path and sys.path[0] == os.getcwd():  # noqa: PTH109
        del sys.path[0]
    # These signals raise KeyboardInterrupt, so that a run can keep what it has done.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        output.set_up(only_prints=sys.argv[1:2] == ["sets"])
        refuse_windows()
        # Under nohup, SIGHUP must stay ignored.
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            signal.signal(signal.SIGHUP, signal.default_int_handler)
        app(prog_name="compare")
    except (CompareError, OSError) as error:
        print(f"error: {one_line(str(error), 2000)}", file=sys.stderr)
        sys.exit(error.exit_code if isinstance(error, CompareError) else CannotRun.exit_code)
    except KeyboardInterrupt:
        sys.exit(130)
    except SystemExit:
        raise
    except BaseException as error:  # A library written in Rust panics with a BaseException.
        print(f"error: {one_line(_unexpected(error), 2000)}", file=sys.stderr)
        sys.exit(CannotRun.exit_code)


def _unexpected(error: BaseException) -> str:
    """The message for a bug of ours, with the line that raised."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(frame.filename).name}:{frame.lineno} in {frame.name}"
    cause = traceback.format_exception_only(error)[0].strip()
    return f"compare itself failed, and no solver is to blame: {cause} ({place})"
