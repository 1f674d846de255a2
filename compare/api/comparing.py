"""`--known` and `--versus`: what a run's report measures against. Both are checked before the
first solve, and stored in the manifest.
"""

from collections.abc import Sequence

from compare.readers.entry import Entry
from compare.readers.known import KnownValues
from compare.runs.contenders import contenders_of, the_one_meant_by
from compare.runs.known import Case, check_known
from compare.runs.manifest import Manifest


def measure_against(
    manifest: Manifest, entries: Sequence[Entry], known: KnownValues | None, versus: str | None
) -> None:
    """Check `known` and `versus`, and store them in the manifest. If one of them is not given, the
    manifest keeps its present value."""
    if known is not None:
        cases = [Case(e.set, e.index, e.id, e.formulation, e.puzzle.sense) for e in entries]
        check_known(known, [cases])
        manifest.known = known
    if versus:
        # The solver's full name is stored, because an abbreviation may match several solvers once
        # the run is extended.
        contenders = contenders_of(manifest.labels, (entry.formulation for entry in entries))
        manifest.versus = the_one_meant_by(versus, contenders)
