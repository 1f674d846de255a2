"""Decides whether a *target* system allows every solution of a *source* system.

1. The target's auxiliary variables get a completion, so that its constraints and domains become
   conditions on the source's variables.
2. Those conditions that the source also has are cancelled. The others are the *goals*.
3. Goals are proved locally where that is possible. If no goal is left, the inclusion holds.
4. A solver looks for a solution of the source that breaks a goal. If there is none, it holds too.
5. Such a solution is a counterexample, unless other values of the auxiliary variables make it fit
   the target. In that case another completion is added, and step 4 looks for a solution that
   breaks a goal of every completion so far.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count, islice
from typing import NamedTuple

from compare.diagnosis.diff.completion import Completer, Completion, Example
from compare.diagnosis.diff.decider import OUT_OF_TIME, Decider, Found, Open, Proved
from compare.diagnosis.diff.local_proofs import LocalProver
from compare.diagnosis.diff.normal_form import NormalForm, fixed, parts_of, substituted
from compare.diagnosis.diff.system import Assignment, Indexed, System, value_of, within
from compare.text import plural
from solvers.problems.building import any_of
from solvers.problems.constraints import GLOBALS
from solvers.problems.constraints.counting import differences
from solvers.problems.expression import Node, Tree, scope, unpacked

CANCELLING = "cancelling equal constraints"
# The decompositions of these globals need no new variables. Splitting one that has changed leaves
# only the changed pairs as goals.
SPLIT = frozenset(
    {"no_overlap", "no_overlap_2d", "all_different_except", "all_equal", "cardinality", "inverse"}
)
MAX_SPLIT = 20_000  # A global with more parts than this stays whole.
LOCAL_SHARE = 0.4  # the share of the time that local proofs may take
GOALS_IN_A_CLAUSE = 200


class Obligation(NamedTuple):
    """A condition of the target, in terms of the source's variables."""

    atom: Tree
    # This is the index of the target's constraint, or the name of a variable for its domain.
    origin: int | str


class Counterexample(NamedTuple):
    solution: Assignment  # of the source
    nearest: Assignment  # values for all the target's variables, from the first completion
    broken: int | str  # the origin of a goal that those values break
    involved: list[str]  # the target's variables that make it false
    confirmed_by: tuple[str, ...]  # who showed that no other completion fits


class Attempt(NamedTuple):
    completion: Completion
    goals: list[Obligation]
    # the source's atoms that the target lacks, from which its goals are most likely to follow
    own_atoms: list[Tree]


class Inclusion:
    def __init__(
        self,
        source: System,
        target: System,
        given: Mapping[str, Tree],
        matches: Mapping[str, str],
        groups: Sequence[str],
        decider: Decider,
    ) -> None:
        """`given` has the value of each compared variable of the target, in the source's terms.
        `matches` suggests values for auxiliary ones. `groups` names the source line of each of the
        target's constraints, since those of one line are best proved together.
        """
        self.source = source
        self.target = target
        self.given = given
        self.matches = matches
        self.groups = groups
        self.decider = decider
        # The domains grow by the new variables of each completion.
        self.domains = dict(source.domains)
        self.normal = NormalForm(self.domains)
        self.normal.ranks = source.normal.ranks
        self.completer = Completer(target, self.domains, self.normal)
        self.proved_by = {CANCELLING: None}

    @cached_property
    def first(self) -> Attempt:
        return self.attempt(self.completer.complete({**self.matches, **self.given}))

    def decide(self) -> Proved | Counterexample | Open:
        attempt = self.first
        better_guesses = self.better_guesses()
        conditions: list[Tree] = []
        is_guess = True
        for spurious in count():
            goals = self.not_proved_locally(attempt) if is_guess else attempt.goals
            if not goals:
                return Proved(tuple(self.proved_by))
            conditions += self.some_goal_fails(attempt.completion, goals)
            question = System(self.domains, [*self.source.trees, *conditions])
            answer = self.decider.decide(question) if self.decider.has_time() else Open(OUT_OF_TIME)
            if isinstance(answer, Proved):
                return Proved(tuple(self.proved_by | dict.fromkeys(answer.by)))
            if isinstance(answer, Open):
                return self.given_up(answer, spurious)

            values = {name: value_of(tree, answer.values) for name, tree in self.given.items()}
            fit = self.decider.decide(self.target.narrowed(values))
            if isinstance(fit, Proved):
                return self.counterexample(answer, fit)
            if isinstance(fit, Open):
                cause = f"a solution was found, but not whether it fits both models: {fit.reason}"
                return self.given_up(Open(cause), spurious)
            guess = next(better_guesses, None)
            is_guess = guess is not None
            example = Example(answer.values, fit.values)
            attempt = self.attempt(guess or self.completer.complete(self.given, example))
        raise AssertionError

    def better_guesses(self) -> Iterator[Completion]:
        """Completions that rely less on the matches: first without those that take part in a goal,
        and then without any.
        """
        doubted = {name for goal in self.first.goals for name in scope(goal.atom)}
        kept = {name: match for name, match in self.matches.items() if match not in doubted}
        if len(kept) < len(self.matches):
            yield self.completer.complete({**kept, **self.given})
        if kept:
            yield self.completer.complete(self.given)

    def given_up(self, answer: Open, spurious: int) -> Open:
        text = f"{plural(len({goal.origin for goal in self.first.goals}), 'constraint')} differed"
        if spurious:
            text += f", and {plural(spurious, 'candidate')} turned out to fit both models"
        return Open(f"{text}; then {answer.reason}")

    # Cancelling

    def attempt(self, completion: Completion) -> Attempt:
        """Find the goals that are left when all that the source has is cancelled."""
        restated = [substituted(tree, completion.values) for tree in self.target.trees]
        common = set(restated).intersection(self.source.trees)
        goals = list(self.domain_goals(completion))
        for place, tree in enumerate(restated):
            if tree not in common:
                goals += [Obligation(atom, place) for atom in self.normal.atoms(tree)]
        if not goals:
            return Attempt(completion, [], [])

        pairs = zip(self.source.trees, self.source.atoms, strict=True)
        own = [atom for tree, atoms in pairs if tree not in common for atom in atoms]
        facts = _Facts(atom for atoms in self.source.atoms for atom in atoms)
        for name, tree in completion.definitions.items():
            facts.add(self.normal.atoms(Node("==", (name, tree))))
        wanted = {goal.atom for goal in goals}
        own = [part for atom in own if atom not in wanted for part in self.split(atom)]
        facts.add(own)
        goals = [goal for goal in goals if not facts.imply(goal.atom)]
        goals = [Obligation(part, origin) for atom, origin in goals for part in self.split(atom)]
        wanted.update(goal.atom for goal in goals)
        goals = [goal for goal in goals if not facts.imply(goal.atom)]
        return Attempt(completion, goals, [atom for atom in own if atom not in wanted])

    def domain_goals(self, completion: Completion) -> Iterator[Obligation]:
        for name, domain in self.target.domains.items():
            value = completion.values[name]
            if not (isinstance(value, str) and self.domains[value] == domain):
                for atom in self.normal.atoms(within(value, domain)):
                    yield Obligation(atom, name)

    def split(self, atom: Tree) -> list[Tree]:
        """The atoms of a global constraint's decomposition, or else the atom alone."""
        if not isinstance(atom, Node):
            return [atom]
        if atom.op == "all_different":
            parts = differences(atom.args)
        elif atom.op in SPLIT:
            kind = GLOBALS[atom.op](self.normal)  # type: ignore[arg-type]  # It needs only bounds.
            parts = kind.decompose(*map(unpacked, atom.args))
        else:
            return [atom]
        some = list(islice(parts, MAX_SPLIT + 1))
        if len(some) > MAX_SPLIT:
            return [atom]
        return [each for part in some for each in self.normal.atoms(part)]

    # Proving

    @cached_property
    def all_atoms(self) -> Indexed:
        return Indexed.of(atom for atoms in self.source.atoms for atom in atoms)

    def not_proved_locally(self, attempt: Attempt) -> list[Obligation]:
        by_line: dict[str, list[Obligation]] = defaultdict(list)
        for goal in attempt.goals:
            by_line[self.groups[goal.origin] if isinstance(goal.origin, int) else ""].append(goal)
        completion = attempt.completion
        visible = {value for value in completion.values.values() if isinstance(value, str)}
        local = LocalProver(self.decider, self.normal, completion.definitions, visible)
        own = Indexed.of(attempt.own_atoms)
        left = []
        with self.decider.limited_to(LOCAL_SHARE * self.decider.seconds_left):
            for goals in by_line.values():
                atoms = [goal.atom for goal in goals]
                if not (local.proves(atoms, own) or local.proves(atoms, self.all_atoms)):
                    left += goals
        self.proved_by |= local.proved_by
        return left

    def some_goal_fails(self, completion: Completion, goals: list[Obligation]) -> Iterator[Tree]:
        """The definitions of a completion, and the condition that it breaks one of the goals."""
        for name, tree in completion.definitions.items():
            yield Node("==", (name, tree))
        ways = list(dict.fromkeys(self.normal.negated(goal.atom) for goal in goals))
        if len(ways) <= GOALS_IN_A_CLAUSE:
            yield any_of(ways)
            return
        # One constraint may have only so many parts, so each group of goals gets a Boolean.
        flags = []
        for start in range(0, len(ways), GOALS_IN_A_CLAUSE):
            flag = f"f{len(self.domains)}"
            self.domains[flag] = range(2)
            flags.append(flag)
            yield any_of([Node("not", (flag,)), *ways[start : start + GOALS_IN_A_CLAUSE]])
        yield any_of(flags)

    def counterexample(self, found: Found, proof: Proved) -> Counterexample:
        values, completion = found.values, self.first.completion
        evaluation = NormalForm(fixed(values))
        goal = next(goal for goal in self.first.goals if evaluation.condition(goal.atom) == 0)
        nearest = {name: value_of(tree, values) for name, tree in completion.values.items()}
        if isinstance(goal.origin, str):
            involved = [goal.origin]
        else:
            names = scope(self.target.trees[goal.origin])
            in_atom = set(scope(goal.atom))
            involved = [name for name in names if completion.values[name] in in_atom] or list(names)
        solution = {name: values[name] for name in self.source.domains}
        return Counterexample(solution, nearest, goal.origin, involved, proof.by)


class _Facts:
    """Atoms that are known to hold."""

    def __init__(self, atoms: Iterable[Tree]) -> None:
        self.atoms: set[Tree] = set()
        self.upper_bounds: dict[Tree, int] = {}  # the least that is known for each sum
        self.add(atoms)

    def add(self, atoms: Iterable[Tree]) -> None:
        for atom in atoms:
            self.atoms.add(atom)
            match atom:
                case Node("<=", [left, int(number)]):
                    self.upper_bounds[left] = min(number, self.upper_bounds.get(left, number))

    def imply(self, atom: Tree) -> bool:
        """Whether the atom is a fact, or plainly weaker than one."""
        if atom in self.atoms:
            return True
        for way in parts_of(atom, "or"):
            match way:
                case Node("<=", [left, int(number)]) if left in self.upper_bounds:
                    if self.upper_bounds[left] <= number:
                        return True
            if way in self.atoms:
                return True
        return False
