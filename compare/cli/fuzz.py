from pathlib import Path
from typing import Annotated

import typer

from compare.cli.options import SPEC, Seed, option
from compare.errors import CannotRun
from compare.text import listing, one_line, plural


def fuzz(
    solver: Annotated[str, option(f"{SPEC}.", "SPEC")],
    seconds: Annotated[float, option("How long to hunt. Default: 20.", "N")] = 20,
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
    """FuzzResult for a solver's bugs with odd puzzles and models."""
    from compare.api import fuzzing

    hunt = fuzzing.fuzz(
        solver, seconds=seconds, seed=seed, size=size, kinds=kind or (), timeout=timeout, out=out
    )
    statuses = ", ".join(f"{count:,} {status}" for status, count in hunt.statuses.most_common())
    print(f"Tried {plural(hunt.statuses.total(), 'puzzle')} with seed {seed}: {statuses}.")
    if hunt.kinds.keys() != {"classic"}:
        print(f"By kind: {', '.join(f'{n:,} {name}' for name, n in hunt.kinds.most_common())}.")
    if hunt.slow:
        print(f"A timeout is no bug. The first at {timeout:g} s was {fuzzing.spelled(hunt.slow)}")
    for failure in hunt.failures.to_dict("records"):
        print(f"\n{one_line(failure['kind'])}: {plural(failure['count'], 'time')}")
        sizes = [
            plural(failure[f"{part}s"], part)
            for part in ("clue", "constraint")
            if failure[f"{part}s"]
        ]
        print(f"  with {' and '.join(sizes) or '0 clues'}: {one_line(failure['detail'], 1500)}")
        print(f"  {one_line(failure['command'], 5000)}")
    if hunt.file:
        print(f"\nFound {plural(len(hunt.failures), 'kind')} of failure, saved in {hunt.file}")
        raise typer.Exit(1)
    if not hunt.answers:
        print("No answer came, so nothing was tested; try --timeout.")
        raise typer.Exit(CannotRun.exit_code)
    if hunt.untested:
        print(
            f"No answer came for {listing(hunt.untested)}, so that was not tested. Unless the "
            "solver does not take it, try --timeout or --seconds."
        )
        raise typer.Exit(CannotRun.exit_code)
    print("No bug found.")
