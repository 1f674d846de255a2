"""Rebuilds a user's python-constraint `Problem` in another process, and tests solutions on it.

Its constraints are Python functions, so a worker or a verifier runs the user's script again. A
fingerprint shows whether that gave the same problem.
"""

import hashlib
import linecache
import pickle
import re
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from random import Random
from types import FrameType
from typing import Any, NamedTuple, NoReturn

from solvers.contract import SolverFault
from solvers.interop.importers.first_solve import SolveCall, texts_of
from solvers.interop.importers.lines import SourceLine, forget_lines, is_the_users, lines_of
from solvers.interop.importers.python_constraint import Reading, stated_constraints
from solvers.interop.importers.running import ScriptCall, models_of

PICKLE = "problem.pickle"
PROBES = 20  # a fingerprint covers the constraints' verdicts on this many random assignments


class BrokenConstraint(NamedTuple):
    """A constraint that a solution breaks."""

    number: int  # its position among the constraints, from 1
    line: SourceLine | None
    places: list[int]  # the indexes of its variables


def rebuilt(files: Mapping[str, bytes], about: Mapping[str, Any]) -> Any:
    """Rebuild an original's Problem from its script, or from its pickle if it had no script."""
    if PICKLE in files:
        problem = pickle.loads(files[PICKLE])
    elif "call" in about:
        problem = _problems_of(ScriptCall(*about["call"]))[about["place"]]
    else:
        raise SolverFault("its script is not run for a problem that comes from a run folder")
    if fingerprint(problem) != about["fingerprint"]:
        raise SolverFault(
            "its script has made another problem this time, as if it read the clock or other "
            "changing data"
        )
    if "kept" in about:
        _keep_only(problem, set(about["kept"]))
    return problem


def _keep_only(problem: Any, kept: set[int]) -> None:
    """Keep only the constraints in `kept`. They are numbered from 0, with text constraints last."""
    stated = [problem._constraints[place] for place, _, _ in stated_constraints(problem)]
    texts = enumerate(texts_of(problem), len(stated))
    problem._constraints = [each for number, each in enumerate(stated) if number in kept]
    problem._str_constraints = [text for number, text in texts if number in kept]
    forget_lines(problem)


class _Stop(BaseException):
    """Ends the user's code. It is not an Exception, so `except Exception` does not catch it."""


def _problems_of(call: ScriptCall) -> list[Any]:
    """Run the user's code up to its first solve, and return its Problems.

    The code is stopped by an exception and not by an exit, so this process goes on.
    """
    solved: list[Any] = []

    def stop(solve: SolveCall) -> NoReturn:
        solved.append(solve.model)
        _skip_bare_except()
        raise _Stop

    tracer = sys.gettrace()
    try:
        unsolved = models_of(call, stop)
    except BaseException:
        if not solved:
            raise
    finally:
        sys.settrace(tracer)
    return solved[:1] or unsolved


def _skip_bare_except() -> None:
    """Keep a user's bare `except:` from swallowing _Stop, by raising it again on that line."""

    def trace(frame: FrameType, event: str, _: object) -> Any:
        line = linecache.getline(frame.f_code.co_filename, frame.f_lineno)
        if event == "line" and re.match(r"\s*except\s*(:|BaseException)", line):
            raise _Stop
        return trace

    for frame, _ in traceback.walk_stack(sys._getframe()):
        if is_the_users(frame.f_code.co_filename):
            frame.f_trace = trace
    sys.settrace(lambda *_: None)  # Python calls `f_trace` only while a global tracer is set


@contextmanager
def own_imports() -> Iterator[None]:
    """At the end of this block, forget the user's modules that were imported within it.

    Such a module must not be reused, because it may hold the Problem, which a search changes. Also,
    the next script may have a different module of the same name.
    """
    before = set(sys.modules)
    try:
        yield
    finally:
        for name in set(sys.modules) - before:
            if is_the_users(getattr(sys.modules[name], "__file__", None) or ""):
                del sys.modules[name]


def fingerprint(problem: Any) -> str:
    """A digest of the variables, the scopes, and the constraints that random assignments break."""
    reading = Reading(problem)
    draw = Random(0)
    constraints = UsersConstraints(problem)
    said: list[object] = [reading.variables().key, texts_of(problem)]
    said += [rule.places for rule in constraints.rules]
    if all(reading.domains.values()):
        for _ in range(PROBES):
            values = [draw.choice(domain) for domain in reading.domains.values()]
            said.append([broken.number for broken in constraints.broken_by(values)])
    text = re.sub(" at 0x[0-9a-f]+", "", repr(said))  # an object's address differs each time
    return hashlib.sha256(text.encode()).hexdigest()


class _Rule(NamedTuple):
    """One of the user's constraints, after the library's preprocessing."""

    constraint: Any
    scope: list[Any]
    places: list[int]
    line: SourceLine | None
    domains: dict[Any, Any]  # its variables' domains, after the constraint has pruned them
    # If preprocessing has fully enforced the constraint, the library never calls it in a search.
    only_prunes: bool


class UsersConstraints:
    """The user's own constraints, to be called on whole solutions."""

    def __init__(self, problem: Any) -> None:
        self.variables = list(problem._variables)
        self.domains = Reading(problem).domains
        self.places = {variable: place for place, variable in enumerate(self.variables)}
        lines = lines_of(problem, len(problem._constraints))
        self.rules = [
            self.rule(constraint, scope, lines.of(place))
            for place, constraint, scope in stated_constraints(problem)
        ]
        # The library may compile one text constraint into several rules. For each rule, `owners`
        # has the number of the user's constraint that it came from.
        self.owners = list(range(len(self.rules)))
        self.texts = dict(enumerate(texts_of(problem), len(self.rules)))  # by constraint number
        lines = lines_of(problem, len(self.texts), "texts")
        for place, (owner, text) in enumerate(self.texts.items()):
            compiled = sys.modules["constraint.parser"].compile_to_constraints([text], self.domains)
            for constraint, scope, _ in compiled:
                self.rules.append(self.rule(constraint, list(scope), lines.of(place)))
                self.owners.append(owner)

    @cached_property
    def scopes(self) -> list[list[int]]:
        """The indexes of each constraint's variables."""
        found: dict[int, list[int]] = {owner: [] for owner in [*self.owners, *self.texts]}
        for owner, rule in zip(self.owners, self.rules, strict=True):
            found[owner] += rule.places
        return [list(dict.fromkeys(found[owner])) for owner in sorted(found)]

    def rule(self, constraint: Any, scope: list[Any], line: SourceLine | None) -> _Rule:
        """Let a constraint prepare itself and prune domains, as it does before a search."""
        domains = {name: type(self.domains[name])(self.domains[name]) for name in scope}
        pending = [(constraint, scope)]
        by_variable = {name: pending * scope.count(name) for name in scope}
        try:
            constraint.preProcess(scope, domains, pending, by_variable)
        except ValueError:
            # The library's sums fail on an empty domain, even on one that they have just emptied.
            if all(domains.values()):
                raise
        places = [self.places[name] for name in scope]
        return _Rule(constraint, scope, places, line, domains, not pending)

    def broken_by(self, values: Sequence[Any]) -> list[BrokenConstraint]:
        assignment = dict(zip(self.variables, values, strict=True))
        return [
            BrokenConstraint(number, rule.line, rule.places)
            for number, rule in enumerate(self.rules, 1)
            if not self.holds(rule, assignment)
        ]

    def holds(self, rule: _Rule, assignment: dict[Any, Any]) -> bool:
        if rule.only_prunes:
            return all(assignment[name] in rule.domains[name] for name in rule.scope)
        try:
            return bool(rule.constraint(rule.scope, self.domains, assignment))
        # An exception counts as a broken constraint. In the library's search, another constraint
        # would have ruled these values out first.
        except Exception:
            return False


def first_broken(problem: Any, solutions: Sequence[Sequence[int]]) -> list[BrokenConstraint | None]:
    """For each solution of the translated model, the first constraint that it breaks, or None."""
    constraints = UsersConstraints(problem)
    meanings = list(Reading(problem).values.values())
    found: list[BrokenConstraint | None] = []
    for solution in solutions:
        values = [meaning[number] for meaning, number in zip(meanings, solution, strict=True)]
        found.append(next(iter(constraints.broken_by(values)), None))
    return found
