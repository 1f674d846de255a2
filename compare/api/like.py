"""`--like`: the solvers of an earlier run, as far as they can be had without trusting it."""

from collections.abc import Callable

from compare.engine.specs import Spec, is_adapter, labelled
from compare.errors import BadInput
from compare.runs.manifest import Manifest


def specs_like(baseline: Manifest, given: list[Spec], warn: Callable[[str], None]) -> list[Spec]:
    """The baseline's adapters, and the solvers given now. No stored code or command is run."""
    now, specs = {spec.label: spec for spec in given}, {}
    for solver in baseline.solvers:
        if solver.label in now:
            specs[solver.label] = now[solver.label]
        elif solver.kind == "adapter" and is_adapter(solver.spec):
            specs[solver.label] = labelled(solver.label, solver.spec)
        else:
            warn(f"{solver.label} is not run: --like takes such a solver from --solver only")
    if not specs and not given:
        raise BadInput("the baseline has only its user's own solvers; name them with --solver")
    return list((specs | now).values())
