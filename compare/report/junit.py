"""A judgement as JUnit XML, which CI systems show as a list of tests."""

from typing import NamedTuple
from xml.etree import ElementTree

from compare.regression.findings import Finding, of_kind
from compare.regression.judgement import Judgement
from compare.regression.verdicts import SLOWDOWN, FindingKind
from compare.report.findings import lines_of
from compare.text import one_line


class JunitCase(NamedTuple):
    """One JUnit test case. It passes if it has no findings, and otherwise ends in `outcome`."""

    solver: str
    name: str
    findings: list[Finding]
    outcome: str = "failure"  # or "skipped"


def _cases_of_solver(judgement: Judgement, solver: str) -> list[JunitCase]:
    """A solver's test cases: one for its answers and, if it was compared, others for puzzles that
    it no longer answers and for its speed.
    """
    own = [finding for finding in judgement.findings if finding.solver == solver]
    wrong = of_kind(own, FindingKind.WRONG, FindingKind.DISAGREEMENT)
    cases = []
    different = of_kind(own, FindingKind.DIFFERENT)
    is_in_doubt = judgement.of_kind(FindingKind.CANNOT_TELL)
    if different or (judgement.run.manifest.has_own_models and not is_in_doubt):
        cases.append(JunitCase(solver, "the model keeps its solutions", different))
    if not judgement.run.solves.empty:
        cases.append(JunitCase(solver, "answers are right", wrong))
    errors = of_kind(own, FindingKind.ERRORS)
    if errors:
        cases.append(JunitCase(solver, "crashed solves have no answer to check", errors, "skipped"))
    if not any(comparison.new == solver for comparison in judgement.compared):
        return cases

    lost = of_kind(own, FindingKind.LOST, FindingKind.CRASHED)
    cases.append(JunitCase(solver, "no lost ground", lost))
    larger = of_kind(own, FindingKind.LARGER)
    if larger:
        cases.append(JunitCase(solver, "no more memory", larger))
    slower = of_kind(own, *SLOWDOWN)
    if slower or not judgement.of_kind(FindingKind.CANNOT_TELL):
        cases.append(JunitCase(solver, "no slowdown", slower))
    return cases


def _cases_of_doubt(judgement: Judgement, strict: bool) -> list[JunitCase]:
    names = {
        FindingKind.CANNOT_TELL: "the check can tell",
        FindingKind.NOT_COMPARED: "all is compared",
    }
    cases = []
    for kind, name in names.items():
        found = judgement.of_kind(kind)
        for solver in sorted({finding.solver for finding in found}):
            own = [finding for finding in found if finding.solver == solver]
            cases.append(JunitCase(solver, name, own, "failure" if strict else "skipped"))
    return cases


def as_junit(judgement: Judgement, strict: bool) -> str:
    cases = [case for solver in judgement.solvers for case in _cases_of_solver(judgement, solver)]
    cases += _cases_of_doubt(judgement, strict)
    outcomes = [case.outcome for case in cases if case.findings]
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        suites,
        "testsuite",
        name="compare check",
        tests=str(len(cases)),
        failures=str(outcomes.count("failure")),
        skipped=str(outcomes.count("skipped")),
        errors="0",
    )
    for case in cases:
        classname = one_line(case.solver) or "run"
        element = ElementTree.SubElement(suite, "testcase", classname=classname, name=case.name)
        lines = [str(line) for line in lines_of(case.findings)]
        if lines:
            ElementTree.SubElement(element, case.outcome, message=lines[0]).text = "\n".join(lines)
    ElementTree.indent(suites)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(suites, "unicode")}\n'
