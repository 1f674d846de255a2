"""Compares the solutions of two problems. Start reading at `compare_solutions`."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from fractions import Fraction
from functools import partial

import msgspec

from compare.diagnosis.diff import objectives
from compare.diagnosis.diff.decider import Decider, Found, Open, Proved
from compare.diagnosis.diff.inclusion import CANCELLING, Counterexample, Inclusion
from compare.diagnosis.diff.matching import match_auxiliaries
from compare.diagnosis.diff.objectives import Optimum
from compare.diagnosis.diff.pairing import Pairing, families, family_of, in_brief, pair_names
from compare.diagnosis.diff.result import (
    Allow,
    Change,
    Difference,
    DiffOutcome,
    DiffWitness,
    ModelSummary,
    outcome_of,
)
from compare.diagnosis.diff.sampling import sampled
from compare.diagnosis.diff.sides import Side, make_sides
from compare.diagnosis.diff.variables import NamedVariables
from compare.diagnosis.diff.witnesses import NotVerified, verified, witness_of
from compare.text import some
from compare.verify.originals import VerifiableOriginal
from solvers import Problem
from solvers.contract import Unsupported

DEFAULT_TIMEOUT = 30.0
IDENTICAL = "finding the two models identical"
# A question whose answer cannot change the outcome gets at most this share of the time limit.
SIDE_QUESTION_SHARE = 0.1
QUESTIONS = {
    Change.ADMITS_MORE: "whether it admits more",
    Change.LOSES_SOME: "whether it loses some",
    Change.OBJECTIVE: "whether the objective differs",
    Change.FEASIBILITY: "whether both have a solution",
    Change.OPTIMUM: "whether the optimum differs",
}


def compare_solutions(
    reference: Problem,
    other: Problem,
    *,
    on: Sequence[str] = (),
    allow: Allow | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    decider: Decider | None = None,
    progress: Callable[[str], None] = lambda question: None,
) -> Difference:
    """Compare two problems on the variables that they share, or on those that match `on`.

    `allow` only decides how the time is shared among the questions. The caller applies it to the
    result, with `outcome_of`. Several comparisons can share a `decider`, and so its workers.
    `progress` is called as each question is begun. Raises NothingShared if there is no variable to
    compare.
    """
    ours, theirs = NamedVariables(reference), NamedVariables(other)
    pairing = pair_names(ours.names, theirs.names, on, (ours.unconstrained, theirs.unconstrained))
    if _are_identical(reference, other):
        result = _unanswered(ours, theirs, pairing)
        for change in Change:
            setattr(result, change.value, False)
        result.proved_by.append(IDENTICAL)
        return result

    with ExitStack() as stack:
        decider = decider or stack.enter_context(closing(Decider()))
        try:
            sides = make_sides(ours, theirs, pairing)
        except Unsupported as refusal:
            stack.enter_context(decider.limited_to(timeout))
            return _by_sampling(ours, theirs, pairing, decider, str(refusal))
        if not on:
            pairing, sides = _without_slack(pairing, sides)
        stack.enter_context(decider.limited_to(timeout))
        comparison = PairComparison(sides, pairing, decider, progress)
        comparison.run(allow, SIDE_QUESTION_SHARE * timeout, trusts_pairing=bool(on))
        return comparison.result


def _are_identical(reference: Problem, other: Problem) -> bool:
    """Whether the two are the same text or the same proto. Two python-constraint scripts never
    count as identical, since their functions may depend on things outside the text.
    """
    if isinstance(reference, VerifiableOriginal) and reference.language == "python-constraint":
        return False
    if type(reference) is not type(other) or reference.content != other.content:
        return False
    return isinstance(reference, VerifiableOriginal) or reference.key == other.key


def _unanswered(ours: NamedVariables, theirs: NamedVariables, pairing: Pairing) -> Difference:
    def summary(variables: NamedVariables, compared: set[str]) -> ModelSummary:
        unshared = [name for name in variables.names if name not in compared]
        return ModelSummary(variables.problem.sense, unshared, variables.unnamed)

    return Difference(
        list(pairing.names),
        summary(ours, set(pairing.names)),
        summary(theirs, set(pairing.names.values())),
        notes=list(pairing.notes),
    )


def _without_slack(pairing: Pairing, sides: tuple[Side, Side]) -> tuple[Pairing, tuple[Side, Side]]:
    """Stop comparing a variable, such as a makespan, that one model defines and the other model
    only bounds.

    The user does not think of a needlessly large makespan as a further solution. The objectives are
    still compared.
    """
    reference, other = sides
    if not (reference.model.sense and other.model.sense):
        return pairing, sides
    slack = objectives.defined_as_an_extreme(reference, objectives.only_bounds_the_cost(other))
    slack |= objectives.defined_as_an_extreme(other, objectives.only_bounds_the_cost(reference))
    labels = [label for label, name in reference.shared.items() if name in slack]
    if not 0 < len(labels) < len(pairing.names):
        return pairing, sides
    note = (
        f"One model defines {in_brief(labels)} and the other only sets a bound, so that is "
        "compared as the objective, and not as a variable."
    )
    names = {label: name for label, name in pairing.names.items() if label not in labels}
    pairing = pairing._replace(names=names, notes=[*pairing.notes, note])
    return pairing, make_sides(reference.variables, other.variables, pairing)


def _by_sampling(
    ours: NamedVariables, theirs: NamedVariables, pairing: Pairing, decider: Decider, refusal: str
) -> Difference:
    result = _unanswered(ours, theirs, pairing)
    result.notes.append(f"Only samples of solutions were compared. For one model, {refusal}.")
    back = {name: label for label, name in pairing.names.items()}
    directions = [
        (Change.ADMITS_MORE, theirs, ours, back, result.other, 0.5),
        (Change.LOSES_SOME, ours, theirs, pairing.names, result.reference, 1.0),
    ]
    for change, holder, forbidder, pairs, summary, share in directions:
        try:
            with decider.limited_to(share * decider.seconds_left):
                answer = sampled(change, holder, forbidder, pairs, decider)
        except NotVerified as cause:
            answer = Open(str(cause))
        if isinstance(answer, Open):
            result.tried.append(_sentence(change, answer.reason))
        else:
            setattr(result, change.value, True)
            summary.has_solution = True
            result.witnesses.append(answer)
    if bool(ours.problem.sense) != bool(theirs.problem.sense):
        result.objective_differs = True
    elif not ours.problem.sense:
        result.objective_differs = result.optimum_differs = False
    return result


def _sentence(change: Change, reason: str) -> str:
    return f"Cannot tell {QUESTIONS[change]}: {reason}."


class PairComparison:
    """Asks the questions about two models that have translations, and fills in `result`."""

    def __init__(
        self,
        sides: tuple[Side, Side],
        pairing: Pairing,
        decider: Decider,
        progress: Callable[[str], None],
    ) -> None:
        self.reference, self.other = sides
        self.pairing = pairing
        self.decider = decider
        self.progress = progress
        self.proved_inclusions: dict[Change, Inclusion] = {}  # by the change that each rules out
        self.result = _unanswered(self.reference.variables, self.other.variables, pairing)
        with decider.limited_to(decider.seconds_left / 4):
            matches = match_auxiliaries(
                self.other.system,
                self.reference.system,
                set(self.reference.shared.values()),
                self.namesakes(pairing),
                decider.has_time,
            )
        # For each side, the variable of the opposite side that each of its auxiliary ones matches.
        self.matches = {self.other: matches, self.reference: {b: a for a, b in matches.items()}}

    def namesakes(self, pairing: Pairing) -> dict[str, str]:
        """The variables that both models name alike, but that are not compared."""
        ours = {label: name for name, label in self.reference.labels.items()}
        theirs = {label: name for name, label in self.other.labels.items()}
        pairs = pairing.left_out.items()
        return {theirs[b]: ours[a] for a, b in pairs if a in ours and b in theirs}

    def run(self, allow: Allow | None, side_question_s: float, trusts_pairing: bool) -> None:
        result, decider = self.result, self.decider
        has_objectives = bool(self.reference.model.sense and self.other.model.sense)
        inclusions = {
            Change.ADMITS_MORE: self.inclusion(self.other, self.reference),
            Change.LOSES_SOME: self.inclusion(self.reference, self.other),
        }
        # The inclusion with fewer goals goes first. It is likely to be quick, which leaves more
        # time for the second.
        order = sorted(inclusions, key=lambda change: len(inclusions[change].first.goals))
        for change, share in zip(order, (0.5, 0.8 if has_objectives else 1.0), strict=True):
            question = partial(self.find_witness, change, inclusions[change], side_question_s)
            self.ask(change, question, share * decider.seconds_left)
        if not trusts_pairing:
            self.doubt_dropped_variables()

        def seconds(share: float) -> float:
            is_decided = outcome_of(result, allow) is DiffOutcome.DIFFERENT
            return side_question_s if is_decided else share * decider.seconds_left

        self.ask(Change.OBJECTIVE, self.compare_objectives, seconds(0.6))
        # If cancelling equal constraints has proved everything, it is not worth loading a solver
        # just to learn whether the models have a solution.
        is_settled_by_cancelling = result.proved_by == [CANCELLING] and not result.witnesses
        if not is_settled_by_cancelling:
            is_same = result.admits_more is False and result.loses_some is False
            with decider.limited_to(side_question_s if is_same else seconds(0.5)):
                self.find_solutions()
        self.ask(Change.FEASIBILITY, self.compare_feasibility, 0)
        self.ask(Change.OPTIMUM, self.compare_optima, seconds(1.0))

    def ask(self, change: Change, question: Callable[[], bool | Open], seconds: float) -> None:
        self.progress(QUESTIONS[change])
        try:
            with self.decider.limited_to(seconds):
                answer = question()
        except NotVerified as cause:
            answer = Open(str(cause))
        if isinstance(answer, Open):
            self.result.tried.append(_sentence(change, answer.reason))
        else:
            setattr(self.result, change.value, answer)

    def note_proof(self, proof: Proved) -> None:
        self.result.proved_by = list(dict.fromkeys([*self.result.proved_by, *proof.by]))

    def summary(self, side: Side) -> ModelSummary:
        return self.result.reference if side is self.reference else self.result.other

    # Solutions

    def inclusion(self, source: Side, target: Side) -> Inclusion:
        given = {name: name for name in target.shared.values()}
        matches = self.matches[target]
        return Inclusion(source.system, target.system, given, matches, target.lines, self.decider)

    def find_witness(self, change: Change, inclusion: Inclusion, hint_s: float) -> bool | Open:
        answer = inclusion.decide()
        if isinstance(answer, Open):
            return answer
        if isinstance(answer, Proved):
            self.note_proof(answer)
            self.proved_inclusions[change] = inclusion
            return False
        holder, forbidder = self.reference, self.other
        if change is Change.ADMITS_MORE:
            holder, forbidder = forbidder, holder
        witness = witness_of(change, answer, holder, forbidder, self.decider)
        with self.decider.limited_to(hint_s):
            glob = self.repairing_family(answer, forbidder)
        self.result.witnesses.append(msgspec.structs.replace(witness, repaired_by=glob))
        self.summary(holder).has_solution = True
        return True

    def repairing_family(self, found: Counterexample, forbidder: Side) -> str:
        """Find an array in the broken constraint that could be given other values to make the
        witness fit both models. Returns the array's glob, or "" if there is none. The user may have
        meant such an array to be auxiliary.

        The array that was declared first is skipped, since it usually holds the main decisions.
        """
        shared = self.reference.shared
        groups = families(shared)
        arrays = [glob for glob, members in groups.items() if len(members) > 1]
        main = (arrays or list(groups))[0]
        labels = self.reference.labels
        involved = {family_of(labels[name]) for name in found.involved if name in labels}
        for glob in reversed(groups):
            if glob in involved - {main} and len(found.involved) > 1 and self.decider.has_time():
                kept = [name for label, name in shared.items() if family_of(label) != glob]
                remainder = forbidder.system.narrowed({name: found.solution[name] for name in kept})
                if isinstance(self.decider.solve(remainder), Found):
                    return glob
        return ""

    def doubt_dropped_variables(self) -> None:
        """Turn "no difference" into "cannot tell" if CPMpy has dropped a variable from one model
        only. CPMpy drops a variable that is in no constraint, so that variable may have lost its
        constraints, and may now be free to take any value.
        """
        result = self.result
        for change, who, missing in (
            (Change.ADMITS_MORE, "the other model", self.pairing.dropped_from_other),
            (Change.LOSES_SOME, "the reference", self.pairing.dropped_from_reference),
        ):
            if missing and result.answer(change) is False:
                setattr(result, change.value, None)
                reason = f"no constraint of {who} has {some(missing)}; to ignore that, give --on"
                result.tried.append(_sentence(change, reason))

    def find_solutions(self) -> None:
        """Find out for each model whether it has a solution, where that does not follow already."""
        for side in (self.reference, self.other):
            self.infer_feasibility()
            if self.summary(side).has_solution is None:
                with self.decider.limited_to(self.decider.seconds_left * 0.7):
                    answer = self.decider.decide(side.system)
                if isinstance(answer, Proved):
                    self.summary(side).has_solution = False
                elif isinstance(answer, Found):
                    with suppress(NotVerified):
                        verified(side, answer.values)
                        self.summary(side).has_solution = True
        self.infer_feasibility()

    def infer_feasibility(self) -> None:
        """Deduce whether one model has a solution from what is known of the other model.

        If all solutions of an inner model are solutions of an outer model, then the outer has a
        solution if the inner has one, and the inner has none if the outer has none.
        """
        result = self.result
        for escapes, inner, outer in (
            (result.admits_more, result.other, result.reference),
            (result.loses_some, result.reference, result.other),
        ):
            if escapes is False and inner.has_solution:
                outer.has_solution = True
            if escapes is False and outer.has_solution is False:
                inner.has_solution = False

    def compare_feasibility(self) -> bool | Open:
        result = self.result
        if result.admits_more is False and result.loses_some is False:
            return False
        if None in (result.reference.has_solution, result.other.has_solution):
            return Open("one model has neither a known solution nor a proof that it has none")
        return result.reference.has_solution != result.other.has_solution

    # Objectives

    def compare_objectives(self) -> bool | Open:
        reference, other = self.reference, self.other
        if not (reference.model.sense and other.model.sense):
            return reference.model.sense != other.model.sense
        answers: list[Proved | Open] = []
        for first, second, escape, share in (
            (reference, other, Change.LOSES_SOME, 0.5),
            (other, reference, Change.ADMITS_MORE, 1.0),
        ):
            matches, proof = self.matches[second], self.proved_inclusions.get(escape)
            with self.decider.limited_to(share * self.decider.seconds_left):
                answer = objectives.never_worse(first, second, matches, proof, self.decider)
            if isinstance(answer, Counterexample):
                witness = objectives.objective_witness(
                    answer, first, reference, other, self.decider
                )
                if isinstance(witness, DiffWitness):
                    self.note_objective_witness(witness)
                    return True
                answer = witness
            answers.append(answer)
        for answer in answers:
            if isinstance(answer, Open):
                return answer
            self.note_proof(answer)
        return False

    def note_objective_witness(self, witness: DiffWitness) -> None:
        result = self.result
        result.witnesses.append(witness)
        result.reference.has_solution = result.other.has_solution = True
        scaling = objectives.scaling(self.reference, self.other, self.matches[self.other])
        if scaling and scaling != (Fraction(1), Fraction(0)):
            factor, offset = map(float, scaling)
            result.notes.append(
                f"The other model's objective is the reference's times {factor:g}, plus {offset:g}."
            )

    def compare_optima(self) -> bool | Open:
        result = self.result
        if not (self.reference.model.sense and self.other.model.sense):
            return False
        if (result.admits_more, result.loses_some, result.objective_differs) == (False,) * 3:
            return False
        if False in (result.reference.has_solution, result.other.has_solution):
            return self.compare_feasibility()
        optima = [Optimum(side, self.decider) for side in (self.reference, self.other)]
        try:
            answer = self.optima_differ(*optima)
            if answer is True:
                # The verdict is settled. We still try briefly to prove both optima, since that
                # tells the user more.
                with self.decider.limited_to(1):
                    for optimum in optima:
                        if not optimum.is_proved:
                            optimum.prove()
            return answer
        finally:
            for optimum in optima:
                summary = self.summary(optimum.side)
                summary.best, summary.is_optimal = optimum.value, optimum.is_proved

    def optima_differ(self, ours: Optimum, theirs: Optimum) -> bool | Open:
        for optimum in (ours, theirs):
            with self.decider.limited_to(self.decider.seconds_left / 2):
                if not optimum.search():
                    return Open("an optimum was not found in time")
        # If the wider model has all the solutions of the narrower one, at the same costs, then a
        # proof of its optimum serves for both.
        result = self.result
        if result.objective_differs is False and ours.cost == theirs.cost:
            for escapes, wider, narrower in (
                (result.admits_more, ours, theirs),
                (result.loses_some, theirs, ours),
            ):
                if escapes is False:
                    answer = wider.prove()
                    if isinstance(answer, Open):
                        return answer
                    narrower.is_proved = wider.cost == narrower.cost
                    break
        # The higher cost is proved optimal first, since that alone shows that the optima differ.
        while True:
            unproved = [optimum for optimum in (ours, theirs) if not optimum.is_proved]
            worst = max(ours.cost or 0, theirs.cost or 0)
            doubtful = [optimum for optimum in unproved if optimum.cost == worst]
            if not doubtful:
                return ours.cost != theirs.cost
            answer = doubtful[0].prove()
            if isinstance(answer, Open):
                return answer
