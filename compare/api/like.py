"""`--like`: choosing the solvers for a run that repeats an earlier one, its baseline."""

from collections.abc import Callable, Sequence

from compare.engine.specs import Spec, is_adapter, labelled
from compare.errors import BadInput
from compare.readers.entry import Entry
from compare.runs.contenders import contenders_of
from compare.runs.manifest import Manifest


def specs_like(baseline: Manifest, given: list[Spec], warn: Callable[[str], None]) -> list[Spec]:
    """The solvers for a run with `--like`: the baseline's installed adapters, and those `given`.

    A run folder may come from anybody, so no function or command that it names is run.
    """
    given_by_label = {spec.label: spec for spec in given}
    specs = {}
    for solver in baseline.solvers:
        if solver.label in given_by_label:
            specs[solver.label] = given_by_label[solver.label]
        elif solver.kind == "adapter" and is_adapter(solver.spec):
            specs[solver.label] = labelled(solver.label, solver.spec)
        else:
            warn(f"{solver.label} is not run: --like takes such a solver from --solver only")
    if not specs and not given:
        raise BadInput("the baseline has only its user's own solvers; name them with --solver")
    return list((specs | given_by_label).values())


def versus_like(
    baseline: Manifest, specs: list[Spec], entries: Sequence[Entry], warn: Callable[[str], None]
) -> str:
    """The baseline's `--versus`, or "" if the solver that it names is not in the new run."""
    labels = [spec.label for spec in specs]
    contenders = contenders_of(labels, (entry.formulation for entry in entries))
    if baseline.versus in [each.name for each in contenders]:
        return baseline.versus
    if baseline.versus:
        warn(f"the baseline has --versus {baseline.versus}, which is left out with that solver")
    return ""
