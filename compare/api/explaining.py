"""`compare why`: the cause of "no solution", or of a solver's wrong answer."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from compare.api.arguments import checking_arguments, with_keywords
from compare.api.solving import one_entry
from compare.diagnosis.why.bug_report import check_free
from compare.diagnosis.why.investigation import Evidence, Investigation
from compare.engine.environments import python_for
from compare.engine.settings import Settings
from compare.engine.specs import OneSolver, parse_spec
from compare.errors import BadInput
from compare.flags import AnyPath
from compare.puzzles.choice import NOT_FOR_SOLVING, Selection
from compare.report import causes
from compare.report.citing import CitedDomain, CitedLine, cited_domains, cited_lines
from compare.report.document import Document
from compare.report.forms.terminal import render_terminal
from compare.text import warn

DEFAULT_TIMEOUT = 60.0


@dataclass(frozen=True, repr=False)
class Why:
    """What `why` found. Printed, it is the output of `compare why`."""

    has_solution: bool | None  # None if that is not known
    # This is a verified solution, written as in results.csv. It solves the whole problem or, if
    # that has no solution, the problem without the constraints in `drop`.
    solution: str | None
    conflict: list[CitedLine]
    domains: list[CitedDomain]  # the domains that are part of the conflict
    # This says whether every member of `conflict` is needed. After a wrong answer, it says that of
    # `shrunk` instead.
    minimal: bool
    conflict_s: float | None  # the seconds that `why` took to its first minimal conflict
    confirmed_by: str | None  # a second engine that also found the conflict unsolvable
    drop: list[CitedLine]
    drop_is_smallest: bool
    fault: str | None  # the kind of fault, if a solver is wrong
    blamed: list[str]  # the switches with which the fault goes away
    shrunk: list[CitedLine]  # the constraints on which the solver is still wrong
    files: list[Path]  # the files that were written for the argument `out`
    interrupted: bool
    document: Document

    @property
    def correct(self) -> bool:
        """False only if a solver gave a wrong answer."""
        return self.fault is None

    def as_json(self) -> dict[str, Any]:
        """What `--format json` prints."""
        data = {name: value for name, value in vars(self).items() if name != "document"}
        for name in ("conflict", "domains", "drop", "shrunk"):
            data[name] = [each._asdict() for each in data[name]]
        return data | {"files": list(map(str, self.files))}

    def __str__(self) -> str:
        return render_terminal(self.document).plain

    def __repr__(self) -> str:
        return f"<Why: {self.document.verdict[0].text}>"


@checking_arguments
@with_keywords(Selection, without=NOT_FOR_SOLVING)
def why(
    puzzle: Any = None,
    *,
    solver: OneSolver | None = None,
    solutions: int | None = None,
    out: AnyPath | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Callable[[str], None] | None = None,
    **flags: Any,
) -> Why:
    """Find out why a problem has no solution, or why a solver is wrong, as `compare why` does.

    `puzzle` is as for `solve`. `progress` is called with a phrase for each step. At the time limit,
    and after Ctrl-C, the result has what was found until then.
    """
    # Making a `Settings` raises BadInput if either value is out of range.
    Settings(timeout=timeout, solutions=1 if solutions is None else solutions)
    if solutions and not solver:
        raise BadInput("--solutions is for checking a solver's count, so it needs --solver")
    path = Path(out) if out else None
    spec = parse_spec(solver) if solver else None
    entry = one_entry(puzzle, flags)
    if path:
        check_free(path, entry.puzzle)
    if spec:
        python_for(spec, warn)
    investigation = Investigation(entry, timeout, progress or (lambda text: None), warn)
    return _result(investigation.run(spec, solutions, path), path)


def _result(evidence: Evidence, out: Path | None) -> Why:
    parts, conflict, drop, wrong = evidence.parts, evidence.conflict, evidence.drop, evidence.wrong
    confirmation, report = evidence.confirmation, evidence.bug_report

    def lines(constraints: Any) -> list[CitedLine]:
        return cited_lines(parts, constraints) if parts else []

    has_solution = None
    if conflict:
        has_solution = False
    elif evidence.solution or (wrong and wrong.fault.witness and evidence.is_wrong_on_the_whole):
        has_solution = True
    found = drop.rest if drop else evidence.solution
    files = [report.problem, report.witness, report.script, *report.others] if report else []
    return Why(
        has_solution=has_solution,
        solution=causes.solution_text(parts, found) if parts and found else None,
        conflict=lines(conflict.constraints if conflict else ()),
        domains=cited_domains(parts, evidence.domains) if parts else [],
        minimal=bool((conflict and conflict.is_minimal) or (wrong and wrong.is_minimal)),
        conflict_s=evidence.conflict_s,
        confirmed_by=(confirmation.confirmed_by or None) if confirmation else None,
        drop=lines(drop.constraints if drop else ()),
        drop_is_smallest=bool(drop and drop.is_smallest),
        fault=wrong.fault.kind.value if wrong else None,
        blamed=wrong.blamed if wrong else [],
        shrunk=lines((wrong.smallest or wrong.start).constraints if wrong else ()),
        files=list(filter(None, files)),
        interrupted=evidence.is_interrupted,
        document=causes.document_of(evidence, writes=out is not None),
    )
