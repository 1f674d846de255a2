from pathlib import Path
from typing import Annotated

import typer

from compare.cli.options import SPEC, Seed, option
from compare.text import one_line, plural


def fuzz(
    solver: Annotated[str, option(f"{SPEC}.", "SPEC")],
    seconds: Annotated[float, option("How long to hunt. Default: 20.", "N")] = 20,
    seed: Seed = 0,
    size: Annotated[
        int | None, option("The board. Default: 9, and for an adapter also 4 and 6.", "N")
    ] = None,
    timeout: Annotated[float, option("For each solve. Default: 1.", "SECONDS")] = 1,
    out: Annotated[
        Path | None, option("Where failures are saved. Default: a new folder in reports/.", "DIR")
    ] = None,
) -> None:
    """Hunt for a solver's bugs with odd puzzles."""
    from compare.workflows import fuzzing

    hunt = fuzzing.fuzz(solver, seconds=seconds, seed=seed, size=size, timeout=timeout, out=out)
    statuses = ", ".join(f"{count:,} {status}" for status, count in hunt.statuses.most_common())
    print(f"Tried {plural(hunt.statuses.total(), 'puzzle')} with seed {seed}: {statuses}.")
    if hunt.slow:
        print(f"A timeout is no bug. The first at {timeout:g} s was {hunt.slow}")
    for failure in hunt.failures.to_dict("records"):
        print(f"\n{one_line(failure['kind'])}: {plural(failure['count'], 'time')}")
        print(f"  with {plural(failure['clues'], 'clue')}: {one_line(failure['detail'], 1500)}")
        print(f"  {one_line(failure['command'], 5000)}")
    if not hunt.file:
        judged = hunt.statuses.keys() & {"solved", "unsolvable", "stuck"}
        print(
            "No bug found." if judged else "No answer came, so nothing was tested; try --timeout."
        )
        return
    print(f"\nFound {plural(len(hunt.failures), 'kind')} of failure, saved in {hunt.file}")
    raise typer.Exit(1)
