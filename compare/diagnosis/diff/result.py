"""What the comparison of two models has found. `msgspec` writes it as JSON and reads it back.

Each question has one of three answers. True and False are proved, and None is "cannot tell".
"""

from enum import StrEnum

import msgspec

from solvers.problems.objective import Sense, Value

Answer = bool | None
Values = dict[str, int | str]  # the values of variables, by the names that the user gave them


class Change(StrEnum):
    """The ways in which the other model can differ from the reference."""

    ADMITS_MORE = "admits_more"  # It has a solution that the reference forbids.
    LOSES_SOME = "loses_some"  # It forbids a solution of the reference.
    OBJECTIVE = "objective_differs"  # The two give a common solution different objective values.
    FEASIBILITY = "feasibility_differs"  # Only one of the two has a solution.
    OPTIMUM = "optimum_differs"


class Allow(StrEnum):
    """A difference that is intended."""

    FEWER = "fewer"
    MORE = "more"


class BrokenRule(msgspec.Struct, frozen=True):
    """The constraint or the domain by which a model forbids a solution."""

    text: str  # the source line, or else the constraint in our notation
    file: str = ""
    line: int = 0  # This is 0 if the line is not known.
    values: Values = {}  # the values of the variables in the constraint
    outside_domain: str = ""  # If a domain is broken, this names its variable.


class DiffWitness(msgspec.Struct, frozen=True):
    """A verified solution that shows a difference."""

    kind: Change
    solution: Values  # the values of the compared variables
    whole: str  # the values of all variables of the model that allows it, as `name=value`
    broken: BrokenRule | None = None
    reference_value: Value | None = None  # These two are set if the objective differs.
    other_value: Value | None = None
    # These solvers or methods showed that no values of the auxiliary variables make the solution
    # fit the model that forbids it.
    confirmed_by: list[str] = []
    # With other values for only the variables that match this glob, the solution fits both models.
    repaired_by: str = ""
    data: str = ""  # the data file, or the problem's name, if a model makes several problems


class ModelSummary(msgspec.Struct):
    """What is known of one of the two models."""

    sense: Sense = ""
    unshared: list[str] = []  # its named variables that were not compared
    unnamed: int = 0  # the number of its variables that have no name of their own
    has_solution: Answer = None
    best: Value | None = None  # the best objective value that was found and verified
    is_optimal: bool = False  # whether that value is proved to be the optimum


class Difference(msgspec.Struct):
    """How the solutions of another model differ from those of a reference."""

    compared: list[str]  # the shared variables, by the reference's names
    reference: ModelSummary
    other: ModelSummary
    admits_more: Answer = None
    loses_some: Answer = None
    objective_differs: Answer = None
    feasibility_differs: Answer = None
    optimum_differs: Answer = None
    witnesses: list[DiffWitness] = []
    proved_by: list[str] = []  # the solvers, and our own methods, that proved the False answers
    tried: list[str] = []  # a sentence for each question that was left open
    notes: list[str] = []  # sentences on how the variables were paired, and on the objectives

    def answer(self, change: Change) -> Answer:
        found: Answer = getattr(self, change.value)
        return found


class DiffOutcome(StrEnum):
    """The verdicts, from best to worst."""

    SAME = "same"
    ALLOWED = "allowed"  # Any difference is of the kind that `--allow` permits.
    CANNOT_TELL = "cannot tell"
    DIFFERENT = "different"
    ERROR = "error"  # The model does not build, or shares no variable with the reference.


def forbidden_changes(allow: Allow | None) -> list[Change]:
    """The changes that fail a comparison.

    With `--allow fewer`, a model may lose solutions only if it keeps an optimal one. With `--allow
    more`, the optimum may change, since a new solution may well be better.
    """
    if allow == Allow.FEWER:
        return [Change.ADMITS_MORE, Change.OBJECTIVE, Change.FEASIBILITY, Change.OPTIMUM]
    if allow == Allow.MORE:
        return [Change.LOSES_SOME, Change.OBJECTIVE]
    return list(Change)


def outcome_of(difference: Difference, allow: Allow | None = None) -> DiffOutcome:
    """The verdict on a difference, once `--allow` is taken into account."""
    if all(difference.answer(change) is False for change in Change):
        return DiffOutcome.SAME
    answers = [difference.answer(change) for change in forbidden_changes(allow)]
    if True in answers:
        return DiffOutcome.DIFFERENT
    if None in answers:
        return DiffOutcome.CANNOT_TELL
    return DiffOutcome.ALLOWED


class DataResult(msgspec.Struct):
    """The comparison of one model with the reference, on one data file."""

    data: str  # This is empty if each model makes just one problem.
    difference: Difference | None = None
    error: str = ""  # why there is no comparison: the model does not build, or shares no variable


class ModelResult(msgspec.Struct):
    """How one model compares with the reference, on all the data files together."""

    label: str
    outcome: DiffOutcome
    admits_more: Answer
    loses_some: Answer
    objective_differs: Answer
    feasibility_differs: Answer
    optimum_differs: Answer
    witnesses: list[DiffWitness]
    error: str | None
    instances: list[DataResult]
    page: str = ""  # the path of this model's HTML page

    @staticmethod
    def of(label: str, instances: list[DataResult], allow: Allow | None) -> "ModelResult":
        """Combine the results of all data files. A change is found if any file shows it, and is
        ruled out only if every file rules it out.
        """
        differences = [each.difference for each in instances if each.difference]
        error = next((each.error for each in instances if each.error), None)
        answers: list[Answer] = []
        for change in Change:
            found = [difference.answer(change) for difference in differences]
            if True in found:
                answers.append(True)
            else:
                answers.append(None if error or None in found else False)
        outcomes = {outcome_of(difference, allow) for difference in differences}
        if error:
            outcomes.add(DiffOutcome.ERROR)
        witnesses = [
            msgspec.structs.replace(witness, data=each.data)
            for each in instances
            if each.difference
            for witness in each.difference.witnesses
        ]
        more, fewer, objective, feasibility, optimum = answers
        worst = max(outcomes, key=list(DiffOutcome).index)
        return ModelResult(
            label, worst, more, fewer, objective, feasibility, optimum, witnesses, error, instances
        )
