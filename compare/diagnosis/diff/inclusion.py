"""Decides whether a *target* system allows every solution of a *source* system.

1. The target's auxiliary variables get a completion, so that its constraints and domains become
   conditions on the source's variables.
2. Those conditions that the source also has are cancelled. The others are the *goals*.
3. Goals are proved locally where that is possible. If no goal is left, the inclusion holds.
4. A solver looks for a solution of the source that breaks a goal. If there is none, it holds too.
5. Such a solution is a counterexample, unless other values of the auxiliary variables make it fit
   the target. In that case another completion is added, and step 4 looks for a solution that
   breaks a goal of every completion so far.

Steps 4 and 5 are known as counterexample-guided synthesis.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from compare.diagnosis.diff.completion import Completer, Completion, Example
from compare.diagnosis.diff.decider import Decider, Found, Open, Proved, Unconfirmed
from compare.diagnosis.diff.local_proofs import LocalProver
from compare.diagnosis.diff.normal_form import NormalForm, fixed, is_op, operands_of
from compare.diagnosis.diff.system import Assignment, Indexed, System, value_of, within
from compare.text import plural
from solvers.problems.building import any_of
from solvers.problems.constraints import GLOBALS
from solvers.problems.constraints.counting import differences
from solvers.problems.expression import Node, Tree, scope, substituted, unpacked

CANCELLING = "cancelling equal constraints"
# The decompositions of these globals need no new variables. Splitting one that has changed leaves
# only the changed pairs as goals.
SPLIT = frozenset(
    {"no_overlap", "no_overlap_2d", "all_different_except", "all_equal", "cardinality", "inverse"}
)
MAX_SPLIT = 20_000  # A global with more parts than this stays whole.
LOCAL_SHARE = 0.4  # the share of the time that local proofs may take
CONFIRMING_SHARE = 0.7  # the share of the time left that confirming them may take
GOALS_IN_A_CLAUSE = 200


class Obligation(NamedTuple):
    """A goal: a condition of the target, in terms of the source's variables."""

    atom: Tree
    # The origin is the index of the target's constraint or, if the goal comes from a domain, the
    # name of that domain's variable.
    origin: int | str


class Counterexample(NamedTuple):
    solution: Assignment  # a solution of the source
    nearest: Assignment  # values for all the target's variables, from the first completion
    broken: int | str  # the origin of a goal that those values break
    involved: list[str]  # the target's variables that take part in the broken goal
    is_only_break: bool  # whether those values meet all the other constraints and domains
    confirmed_by: tuple[str, ...]  # the solvers or methods that showed that no completion fits


class Attempt(NamedTuple):
    completion: Completion
    goals: list[Obligation]
    # These are the source's atoms that the target lacks. The goals most likely follow from them.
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
        self.local_proofs: list[Proved | Unconfirmed] = []
        self.first_has_failed = False  # whether some solution needed another completion

    @cached_property
    def first(self) -> Attempt:
        return self.attempt(self.completer.complete({**self.matches, **self.given}))

    def decide(self) -> Proved | Counterexample | Open:
        answer = self.search(proves_locally=True)
        if not isinstance(answer, Proved):
            return answer
        with self.decider.limited_to(CONFIRMING_SHARE * self.decider.seconds_left):
            confirmed = self.confirmed(answer)
        return confirmed or self.search(proves_locally=False)

    def confirmed(self, proof: Proved) -> Proved | None:
        """Confirm the local proofs on which a proof rests. Returns the proof with their solvers
        added, or None if one of them is not confirmed.
        """
        by = list(proof.by)
        for local in self.local_proofs:
            answer = self.decider.confirm(local) if isinstance(local, Unconfirmed) else local
            if not isinstance(answer, Proved):
                return None
            by += answer.by
        return Proved(tuple(dict.fromkeys(by)))

    def keeps_the_value(self, of_source: Tree, of_target: Tree) -> bool:
        """Whether a tree of the target, once completed, simplifies to a tree of the source. This
        may be asked only after the inclusion has been proved.
        """
        completed = substituted(of_target, self.first.completion.values)
        is_equal = self.normal.comparison("==", of_source, completed) == 1
        return is_equal and not self.first_has_failed

    def search(self, proves_locally: bool) -> Proved | Counterexample | Open:
        attempt = self.first
        better_guesses = self.better_guesses()
        conditions: list[Tree] = []
        spurious = 0
        while True:
            goals = self.not_proved_locally(attempt) if proves_locally else attempt.goals
            if not goals:
                return Proved((CANCELLING,))
            answer = self.breaking(attempt.completion, goals, conditions)
            if isinstance(answer, Proved):
                return Proved((CANCELLING, *answer.by))
            if isinstance(answer, Open):
                return self.given_up(answer, spurious)

            values = {name: value_of(tree, answer.values) for name, tree in self.given.items()}
            fit = self.decider.decide(self.target.narrowed(values))
            if isinstance(fit, Proved):
                return self.counterexample(answer, fit)
            if isinstance(fit, Open):
                cause = "a solution was found, but not whether it fits both models"
                return self.given_up(Open(cause), spurious)
            spurious += 1
            self.first_has_failed = True
            conditions += self.some_goal_fails(attempt.completion, goals)
            completion = next(better_guesses, None)
            if completion is None:
                proves_locally = False
                completion = self.completer.complete(self.given, Example(answer.values, fit.values))
            attempt = self.attempt(completion)

    def breaking(
        self, completion: Completion, goals: list[Obligation], conditions: list[Tree]
    ) -> Found | Proved | Open:
        """A solution of the source that meets the conditions, and breaks one of the goals."""

        def question(some: list[Obligation]) -> System:
            trees = [*self.source.trees, *conditions, *self.some_goal_fails(completion, some)]
            return System(self.domains, trees)

        # The negation of a global constraint, or of very many goals, is large and slow. So a few
        # plain goals are tried first.
        plain = [goal for goal in goals if not is_op(goal.atom, *GLOBALS)]
        plain = plain[:: 1 + len(plain) // GOALS_IN_A_CLAUSE]
        if 0 < len(plain) < len(goals):
            with self.decider.limited_to(self.decider.seconds_left / 2):
                answer = self.decider.solve(question(plain))
            if isinstance(answer, Found):
                return answer
        return self.decider.decide(question(goals))

    def better_guesses(self) -> Iterator[Completion]:
        """Yield completions that rely less on the matches. The first leaves out the matches that
        occur in a goal, and the second leaves out all of them.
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
        """Find the goals that remain after cancelling the conditions that the source also has."""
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
        known = _KnownAtoms(atom for atoms in self.source.atoms for atom in atoms)
        for name, tree in completion.definitions.items():
            known.add(self.normal.atoms(Node("==", (name, tree))))
        wanted = {goal.atom for goal in goals}
        own = [atom for atom in own if atom not in wanted]
        goals = [goal for goal in goals if not known.imply(goal.atom)]
        if not goals:
            return Attempt(completion, [], [])

        # If a global constraint has changed, most of its parts are still common to both models. So
        # it is split, and those parts are cancelled too.
        own_parts = dict.fromkeys(part for atom in own for part in self.parts(atom))
        goal_parts = [(part, origin) for atom, origin in goals for part in self.parts(atom)]
        common = {part for part, _ in goal_parts if part in own_parts}
        own = [atom for part in own_parts if part not in common for atom in self.normal.atoms(part)]
        known.add(own)
        goals = [
            Obligation(atom, origin)
            for part, origin in goal_parts
            if part not in common
            for atom in self.normal.atoms(part)
            if not known.imply(atom)
        ]
        return Attempt(completion, goals, own)

    def domain_goals(self, completion: Completion) -> Iterator[Obligation]:
        for name, domain in self.target.domains.items():
            value = completion.values[name]
            if not (isinstance(value, str) and self.domains[value] == domain):
                for atom in self.normal.atoms(within(value, domain)):
                    yield Obligation(atom, name)

    def parts(self, atom: Tree) -> list[Tree]:
        """The conditions of a global constraint's decomposition, or else the atom alone."""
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
        return [atom] if len(some) > MAX_SPLIT else some

    # Proving

    @cached_property
    def all_atoms(self) -> Indexed:
        return Indexed.of(atom for atoms in self.source.atoms for atom in atoms)

    def not_proved_locally(self, attempt: Attempt) -> list[Obligation]:
        if not attempt.goals:
            return []
        by_line: dict[str, list[Obligation]] = defaultdict(list)
        for goal in attempt.goals:
            by_line[self.groups[goal.origin] if isinstance(goal.origin, int) else ""].append(goal)
        local = LocalProver(
            self.decider,
            self.normal,
            attempt.completion.definitions,
            {name for name in self.given.values() if isinstance(name, str)},
            self.all_atoms,
            Indexed.of(attempt.own_atoms),
        )
        left = []
        with self.decider.limited_to(LOCAL_SHARE * self.decider.seconds_left):
            for goals in by_line.values():
                proofs = local.proofs([goal.atom for goal in goals])
                self.local_proofs += proofs
                if not proofs:
                    left += goals
        return left

    def some_goal_fails(self, completion: Completion, goals: list[Obligation]) -> Iterator[Tree]:
        """Yield constraints which say that at least one goal is broken, with the definitions of the
        completion's variables that those goals use.
        """
        needed = {name for goal in goals for name in scope(goal.atom)}
        for name, tree in reversed(completion.definitions.items()):
            if name in needed:
                needed.update(scope(tree))
                yield Node("==", (name, tree))
        disjuncts = list(dict.fromkeys(self.normal.negated(goal.atom) for goal in goals))
        if len(disjuncts) <= GOALS_IN_A_CLAUSE:
            yield any_of(disjuncts)
            return
        # One constraint may have only so many parts, so each group of goals gets a Boolean.
        flags = []
        for start in range(0, len(disjuncts), GOALS_IN_A_CLAUSE):
            flag = f"f{len(self.domains)}"
            self.domains[flag] = range(2)
            flags.append(flag)
            yield any_of([Node("not", (flag,)), *disjuncts[start : start + GOALS_IN_A_CLAUSE]])
        yield any_of(flags)

    def counterexample(self, found: Found, proof: Proved) -> Counterexample:
        values, completion = dict(found.values), self.first.completion
        for name, tree in completion.definitions.items():
            values[name] = value_of(tree, values)
        evaluation = NormalForm(fixed(values))
        broken = [goal for goal in self.first.goals if evaluation.condition(goal.atom) == 0]
        # We prefer to report a goal without auxiliary variables, since it rests on no guess.
        goal = next(filter(self.is_on_compared_variables, broken), broken[0])
        is_only = all(other.origin == goal.origin for other in broken)
        nearest = {name: value_of(tree, values) for name, tree in completion.values.items()}
        if isinstance(goal.origin, str):
            involved = [goal.origin]
        else:
            names = scope(self.target.trees[goal.origin])
            in_atom = set(scope(goal.atom))
            involved = [name for name in names if completion.values[name] in in_atom] or list(names)
        solution = {name: values[name] for name in self.source.domains}
        return Counterexample(
            solution, nearest, goal.origin, self.traced(involved), is_only, proof.by
        )

    def is_on_compared_variables(self, goal: Obligation) -> bool:
        if isinstance(goal.origin, str):
            return goal.origin in self.given
        return all(name in self.given for name in scope(self.target.trees[goal.origin]))

    def traced(self, names: list[str]) -> list[str]:
        """These variables of the target, plus the compared variables on which each auxiliary one
        depends. For an auxiliary variable, we take the first constraint that links it to compared
        variables alone.
        """
        constraints = Indexed.of(self.target.trees)
        traced = dict.fromkeys(names)
        for name in names:
            if name in self.given:
                continue
            for place in constraints.places[name]:
                others = [each for each in constraints.scopes[place] if each != name]
                if others and all(each in self.given for each in others):
                    traced |= dict.fromkeys(others)
                    break
        return list(traced)


class _KnownAtoms:
    """Atoms that are known to hold."""

    def __init__(self, atoms: Iterable[Tree]) -> None:
        self.atoms: set[Tree] = set()
        self.upper_bounds: dict[Tree, int] = {}  # the least known upper bound of each sum
        self.add(atoms)

    def add(self, atoms: Iterable[Tree]) -> None:
        for atom in atoms:
            self.atoms.add(atom)
            match atom:
                case Node("<=", [left, int(number)]):
                    self.upper_bounds[left] = min(number, self.upper_bounds.get(left, number))

    def imply(self, atom: Tree) -> bool:
        """Whether the atom is one of the known atoms, or plainly follows from one of them."""
        if atom in self.atoms:
            return True
        for disjunct in operands_of(atom, "or"):
            match disjunct:
                case Node("<=", [left, int(number)]) if left in self.upper_bounds:
                    if self.upper_bounds[left] <= number:
                        return True
            if disjunct in self.atoms:
                return True
        return False
