"""Traces each constraint that CPMpy gives to CP-SAT back to a line of the user's script.

CPMpy rewrites all of a model's constraints together, and does not record where each result came
from. Giving it the constraints one at a time would change the model that CP-SAT gets. So we rewrite
each constraint a second time, by itself and for a spare solver, and match the results of the two
rewritings by their text.
"""

import functools
import re
from collections import defaultdict
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

from solvers.interop.importers.lines import SourceLines, lines_of, logged

MAX_REWRITTEN = 50_000  # with more constraints, the second rewriting would take too long
_HANDOVER = "_compare_handover"  # the name of the attribute that we add to CP-SAT's model
_NUMBERED_VARIABLE = re.compile(r"\b[BI]V\d+\b")


class _Handover(NamedTuple):
    """A record of how CPMpy rewrote a user's model and passed its constraints to CP-SAT."""

    solver_class: type
    stated: list[Any]  # the user's constraints
    lines: SourceLines  # the source line of each constraint in `stated`
    posted: list[tuple[Any, range]]  # each rewritten constraint, and its places in the proto
    size: int  # the number of the proto's constraints, including those that define the objective


def watch_cpmpy(cpmpy: ModuleType) -> None:
    for name in vars(cpmpy.Model).keys() & {"add", "__add__"}:
        add = logged(getattr(cpmpy.Model, name), lambda model: len(model.constraints))
        setattr(cpmpy.Model, name, add)
    solver_class = cpmpy.solvers.ortools.CPM_ortools
    solver_class.__init__ = _recorded(solver_class.__init__)


def _recorded(initialise: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(initialise)
    def call(solver: Any, cpm_model: Any = None, *arguments: Any, **keywords: Any) -> None:
        posted: list[tuple[Any, range]] = []

        def post(constraint: Any, *more: Any, **named: Any) -> Any:
            before, parts = len(solver.ort_model.proto.constraints), len(posted)
            result = type(solver)._post_constraint(solver, constraint, *more, **named)
            after = len(solver.ort_model.proto.constraints)
            # This replaces any entries made by nested calls for the constraint's parts.
            posted[parts:] = [(constraint, range(before, after))]
            return result

        solver._post_constraint = post
        initialise(solver, cpm_model, *arguments, **keywords)
        del solver._post_constraint
        if cpm_model is not None:
            stated = list(cpm_model.constraints)
            lines, size = lines_of(cpm_model, len(stated)), len(solver.ort_model.proto.constraints)
            handover = _Handover(type(solver), stated, lines, posted, size)
            vars(solver.ort_model)[_HANDOVER] = handover

    return call


def is_from_cpmpy(model: Any) -> bool:
    """Whether CPMpy has made this CP-SAT model."""
    return _HANDOVER in vars(model)


def traced_through_cpmpy(model: Any, lines: SourceLines) -> SourceLines:
    """Add to a CP-SAT model's source lines those of the CPMpy constraints that it came from.

    If a constraint could have come from more than one line, its line stays unknown.
    """
    handover: _Handover | None = vars(model).get(_HANDOVER)
    if not handover:
        return lines
    places = [-1] * handover.size + lines.places[handover.size :]
    if len(handover.posted) <= MAX_REWRITTEN:
        for (_, span), place in zip(handover.posted, _origins(handover), strict=False):
            if place >= 0:
                places[span.start : span.stop] = [len(lines.lines) + place] * len(span)
    return SourceLines(lines.lines + handover.lines.lines, places)


def _origins(handover: _Handover) -> list[int]:
    """For each posted constraint, the index of its source line, or -1 if that is not known."""
    from cpmpy.transformations.get_variables import get_variables

    spare = handover.solver_class()
    texts, places = [], []
    for constraint, place in zip(handover.stated, handover.lines.places, strict=True):
        for part in spare.transform(constraint):
            texts.append(str(part))
            places.append(place)
    own = {variable.name for variable in get_variables(handover.stated)}
    candidates: dict[str, set[int]] = defaultdict(set)
    for shape, place in zip(_shapes(texts, own), places, strict=True):
        candidates[shape].add(place)
    # Any posted constraints beyond the first len(texts) define the objective.
    posted = _shapes([str(constraint) for constraint, _ in handover.posted[: len(texts)]], own)
    return [min(candidates[shape]) if len(candidates[shape]) == 1 else -1 for shape in posted]


def _shapes(texts: list[str], own: set[str]) -> list[str]:
    """Constraints' texts, with each auxiliary variable named after the constraints that it is in.

    CPMpy's numbered names cannot be compared, since the numbers differ between the two rewritings.
    """
    names: dict[str, str] = {name: name for name in own}

    def renamed(text: str) -> str:
        return _NUMBERED_VARIABLE.sub(lambda match: names.get(match[0], "?"), text)

    uses: dict[str, list[str]] = defaultdict(list)
    for text in texts:
        shape = renamed(text)
        for name in set(_NUMBERED_VARIABLE.findall(text)) - own:
            uses[name].append(shape)
    names |= {name: str(hash(frozenset(shapes))) for name, shapes in uses.items()}
    return list(map(renamed, texts))
