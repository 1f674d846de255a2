"""The command `fuzz`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from compare.cli.options import SPEC, Seed, option
from compare.errors import CannotRun
from compare.text import listing, one_line, plural

if TYPE_CHECKING:
    from compare.api.fuzzing import FuzzResult


def fuzz(
    solver: Annotated[str, option(f"{SPEC}.", "SPEC")],
    seconds: Annotated[float, option("How long to try. Default: 20.", "N")] = 20,
    seed: Seed = 0,
    size: Annotated[
        int | None, option("The board. Default: 9, and for an adapter also smaller ones.", "N")
    ] = None,
    kind: Annotated[
        list[str] | None,
        option(
            "Only this kind: classic, diagonal, windoku, jigsaw, latin, killer, kenken, futoshiki, "
            "adjacent or model. Repeatable. Default: all that the solver takes, but only classic "
            "for code that gets nothing but the rows.",
            "NAME",
        ),
    ] = None,
    timeout: Annotated[float, option("For each solve. Default: 1.", "SECONDS")] = 1,
    out: Annotated[
        Path | None, option("Where failures are saved. Default: a new folder in reports/.", "DIR")
    ] = None,
) -> None:
    """Look for a solver's bugs with odd puzzles and models."""
    from compare.api import fuzzing

    result = fuzzing.fuzz(
        solver, seconds=seconds, seed=seed, size=size, kinds=kind or (), timeout=timeout, out=out
    )
    tried = plural(result.statuses.total(), "puzzle")
    print(f"Tried {tried} with seed {seed}: {_tally(result.statuses)}.")
    if result.kinds.keys() != {"classic"}:
        print(f"By kind: {_tally(result.kinds)}.")
    if result.slow:
        first = fuzzing.as_line(result.slow)
        print(f"A timeout is no bug. The first at {timeout:g} s was {first}")
    for failure in result.failures.to_dict("records"):
        _print_failure(failure)
    _conclude(result)


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.most_common())


def _print_failure(failure: dict[Any, Any]) -> None:
    sizes = []
    if failure["clues"]:
        sizes.append(plural(failure["clues"], "clue"))
    if failure["constraints"]:
        sizes.append(plural(failure["constraints"], "constraint"))
    print(f"\n{one_line(failure['kind'])}: {plural(failure['count'], 'time')}")
    print(f"  with {' and '.join(sizes) or '0 clues'}: {one_line(failure['detail'], 1500)}")
    print(f"  {one_line(failure['command'], 5000)}")


def _conclude(result: "FuzzResult") -> None:
    """Print the fuzzer's conclusion, and exit with an error code unless the solver passed."""
    if result.file:
        print(f"\nFound {plural(len(result.failures), 'kind')} of failure, saved in {result.file}")
        raise typer.Exit(1)
    if not result.answers:
        print("No answer came, so nothing was tested; try --timeout.")
        raise typer.Exit(CannotRun.exit_code)
    if result.untested:
        print(
            f"No answer came for {listing(result.untested)}, so that was not tested. Unless the "
            "solver does not take it, try --timeout or --seconds."
        )
        raise typer.Exit(CannotRun.exit_code)
    print("No bug found.")
