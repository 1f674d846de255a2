"""On random pairs of small models with auxiliary variables, every verdict equals brute force."""

from collections import Counter
from itertools import product
from random import Random

import msgspec
import pytest
from helpers import EVERYTHING

from compare.diagnosis.diff.comparing import compare_solutions
from compare.diagnosis.diff.decider import Decider
from compare.diagnosis.diff.normal_form import NormalForm
from compare.diagnosis.diff.result import Change, Difference
from compare.puzzles.generating.random_models import Grammar, random_model
from compare.verify import rules
from solvers import Model
from solvers.problems.expression import Node


def solutions_of(model):
    every = list(product(*model.variables.values()))
    verdicts = rules.are_solutions([(model, each) for each in every])
    return [each for each, is_valid in zip(every, verdicts, strict=True) if is_valid]


def costs_by_brute_force(model, shared):
    """The least cost of each solution on the shared variables."""
    solutions = solutions_of(model)
    values = [0] * len(solutions)
    if model.objective and solutions:
        values = rules.objective_values(model, solutions)
    sign = -1 if model.sense == "maximize" else 1
    costs = {}
    for solution, value in zip(solutions, values, strict=True):
        key = tuple(solution[model.names.index(name)] for name in shared)
        costs[key] = min(sign * value, costs.get(key, sign * value))
    return costs


def auxiliary(name, names, rng):
    """The domain and the constraints of a variable that is defined, bounded or free."""
    grammar = Grammar(names, rng)
    condition, number = grammar.condition(1), grammar.number(1)
    return rng.choice(
        [
            ("-3..3", [f"{name} == {number}"]),
            ("0..1", [f"{name} == (not not {condition})"]),
            ("0..1", [f"not {name} or {condition}", f"{name} or not {condition}"]),
            ("0..1", [f"not {name} or {condition}"]),
            ("-1..3", [f"{name} >= {number}", f"{name} >= {rng.choice(names)}"]),
            ("0..2", [f"2 * {name} + 1 != {number}"]),
            ([-1, 0, 2], []),
        ]
    )


def model_with_auxiliaries(rng):
    base = random_model(rng)
    variables, constraints = dict(base.variables), list(base.constraints)
    for name in ["aux_p", "aux_q"][: rng.choice([0, 1, 1, 2, 2])]:
        variables[name], own = auxiliary(name, list(variables), rng)
        uses = Grammar([name, *variables], rng).condition(1)
        constraints += [*own, f"{uses} or {rng.choice(base.names)} > 0"]
    goal = {}
    if rng.random() < 0.5:
        goal = {rng.choice(["minimize", "maximize"]): Grammar(list(variables), rng).operation(1)}
    return variables, constraints, goal


def random_pair(rng):
    """Two models over the same variables, each with auxiliary variables of its own."""
    # Few changes show in a model that has hardly any solution, so most such models are passed over.
    while True:
        variables, constraints, goal = model_with_auxiliaries(rng)
        first = Model(variables, constraints, **goal)
        shared = [name for name in first.names if not name.startswith("aux_")]
        if len(costs_by_brute_force(first, shared)) > 2 or rng.random() < 0.05:
            break

    grammar = Grammar(list(variables), rng)
    for change in rng.sample([*range(8), 0, 7, 7], rng.choice([1, 2, 2])):
        place = rng.randrange(len(constraints) or 1)
        if change == 0:
            del constraints[place : place + 1]
        elif change == 1:
            constraints.append(grammar.condition(1))
        elif change == 2:
            name = rng.choice(list(first.variables))
            variables[name] = sorted({*first.variables[name], rng.randint(-2, 3)})[-5:]
        elif change == 3 and constraints:
            constraints[place] = constraints[place].replace(*rng.sample(["1", "2", "0"], 2), 1)
        elif change == 4 and constraints:
            old, test = constraints.pop(place), grammar.condition(0)
            constraints += [f"({old}) or {test}", f"({old}) or not {test}"]
        elif change == 5 and constraints:
            variables["aux_r"] = "0..1"
            constraints[place : place + 1] = [f"not aux_r or ({constraints[place]})", "aux_r"]
        elif change == 6:
            variables["aux_s"], own = auxiliary("aux_s", list(first.variables), rng)
            constraints += own
        elif change == 7 and goal:
            ((sense, value),) = goal.items()
            opposite = "maximize" if sense == "minimize" else "minimize"
            options = [(sense, f"{value} + 1"), (opposite, f"-({value})"), (opposite, value)]
            goal = dict([rng.choice([*options, (sense, grammar.operation(0))])])
    rng.shuffle(constraints)

    def renamed(text):
        return text.replace("aux_", "other_")

    second = Model(
        {renamed(name): variables[name] for name in rng.sample(list(variables), len(variables))},
        map(renamed, constraints),
        **{sense: renamed(value) for sense, value in goal.items()},
    )
    return first, second, shared


def check(seed, decider):
    first, second, shared = random_pair(Random(seed))
    ours, theirs = costs_by_brute_force(first, shared), costs_by_brute_force(second, shared)
    expected = {
        Change.ADMITS_MORE: bool(theirs.keys() - ours.keys()),
        Change.LOSES_SOME: bool(ours.keys() - theirs.keys()),
        Change.OBJECTIVE: any(ours[key] != theirs[key] for key in ours.keys() & theirs.keys()),
        Change.FEASIBILITY: bool(ours) != bool(theirs),
        Change.OPTIMUM: bool(first.sense)
        and min(ours.values(), default=None) != min(theirs.values(), default=None),
    }
    found = compare_solutions(first, second, on=shared, timeout=600, decider=decider)
    assert {change: found.answer(change) for change in Change} == expected, seed
    assert msgspec.json.decode(msgspec.json.encode(found), type=Difference) == found

    for witness in found.witnesses:
        key = tuple(witness.solution[name] for name in shared)
        is_in = (key in ours, key in theirs)
        if witness.kind is Change.OBJECTIVE:
            signs = [-1 if model.sense == "maximize" else 1 for model in (first, second)]
            values = (signs[0] * witness.reference_value, signs[1] * witness.other_value)
            assert values == (ours[key], theirs[key]), seed
        else:
            assert is_in == (witness.kind is Change.LOSES_SOME, witness.kind is Change.ADMITS_MORE)
    assert len(found.witnesses) == sum(list(expected.values())[:3])
    return [change for change in Change if expected[change]] or ["same" if ours else "empty"]


@pytest.fixture
def decider(shared_references):
    decider = Decider()
    yield decider
    decider.close()


def test_every_verdict_equals_brute_force(decider):
    seen = Counter()
    for seed in range(300 if EVERYTHING else 120):
        seen.update(check(seed, decider))
    assert min(seen[kind] for kind in [*Change, "same", "empty"]) >= 3, seen


def test_so_it_does_when_solvers_are_asked_in_place_of_brute_force(decider, monkeypatch):
    monkeypatch.setattr(rules, "is_tiny", lambda model: False)
    for seed in range(1000, 1060 if EVERYTHING else 1020):
        check(seed, decider)


@pytest.mark.parametrize("domain", ["0..4", "-4..0", "-4..4"])
def test_a_normal_form_does_not_grow_when_it_is_made_again(domain):
    model = Model(dict.fromkeys("abc", domain), ["a % (b // c) == a // (c % b)"])
    normal = NormalForm(model.variables)
    once = normal.atoms(model.trees[0])
    assert {atom for each in once for atom in normal.atoms(each)} == set(once)


def test_a_normal_form_and_its_negation_mean_what_the_constraint_does():
    for seed in range(300):
        model = random_model(Random(seed))
        if model.globals & {"power", "matrix_element"}:
            continue
        normal = NormalForm(model.variables)
        atoms = [atom for tree in model.trees for atom in normal.atoms(tree)]
        expected = solutions_of(model)
        assert solutions_of(Model(model.variables, atoms)) == expected, seed
        some_fails = Node("or", (0, 0, *map(normal.negated, atoms)))
        others = solutions_of(Model(model.variables, [some_fails]))
        assert sorted(expected + others) == list(product(*model.variables.values())), seed
