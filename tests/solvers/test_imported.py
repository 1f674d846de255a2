"""Models of python-constraint and CP-SAT have the solutions that their own library finds.

Ours are found by brute force and the verifier, so no adapter has a part in it.
"""

import subprocess
import sys
from decimal import Decimal
from itertools import product
from random import Random

import constraint as pc
import numpy as np
import pytest
from helpers import EVERYTHING, FAULTY

from compare.verify import rules
from solvers import problem_of
from solvers.interop.importers.python_constraint import Reading, from_problem
from solvers.interop.importers.users_problem import first_broken


def read(problem):
    return problem_of(from_problem(problem).key)


class Ascending(pc.Constraint):
    def __call__(self, variables, domains, assignments, forwardcheck=False):
        known = [str(assignments[v]) for v in variables if v in assignments]
        return known == sorted(known)


class Never(pc.AllDifferentConstraint):
    def __call__(self, variables, domains, assignments, forwardcheck=False):
        return any(variable not in assignments for variable in variables)


def random_problem(rng):
    """No number is below 1 in a product, where the library itself loses solutions."""
    problem = pc.Problem(pc.BacktrackingSolver(forwardcheck=False))
    things = ["red", "dark blue", (1, 2), None, 1, 2.0, 0.5, "1", frozenset([3])]
    for name in "abc":
        problem.addVariable(name, rng.sample(range(1, 7), rng.randint(1, 4)))
    problem.addVariable(0.5, rng.sample([0.1, 0.2, 0.3, 1, 1.5], 3))
    for name in [(1, 2), "if"]:
        problem.addVariable(name, rng.sample(things, 3))
    for _ in range(rng.randint(1, 3)):
        anything = rng.sample(["a", "b", 0.5, (1, 2), "if"], rng.randint(1, 3))
        numbers, (x, y, z) = rng.sample(["a", "b", "c", 0.5], 2), rng.sample("abc", 3)
        side, some, n = (
            rng.choice(["Exact", "Min", "Max"]),
            rng.sample(things, 5),
            rng.randint(2, 8),
        )
        weights = rng.choice([None, [2, 1], [0.1, 0.5], [1 / 3, 1]])
        exact = rng.random() < 0.5
        choices = [
            (pc.AllDifferentConstraint(), rng.choice([anything, None])),
            (pc.AllEqualConstraint(), anything),
            (rng.choice([pc.InSetConstraint, pc.NotInSetConstraint])(some), anything),
            (pc.SomeInSetConstraint(some, n % 3, exact), anything),
            (pc.SomeNotInSetConstraint(some, n % 3, exact), anything),
            (getattr(pc, f"{side}SumConstraint")(rng.choice([n, 1.3, 2.2]), weights), numbers),
            (getattr(pc, f"{side}ProdConstraint")(rng.choice([n, n + 0.5])), [x, y]),
            (getattr(pc, f"Variable{side}SumConstraint")(x, [y, z]), [x, y, z]),
            (getattr(pc, f"Variable{side}ProdConstraint")(x, [y, z]), [x, y, z]),
            (lambda *values, n=n: len(str(values)) % 3 != n % 3, anything),
            (lambda p, q: p == q, [x, x]),
            (Ascending(), anything),
            (Never(), [x, y]),
            (f"{x} % {y} == {z} // 2 or {x} ** 2 > {n}", None),
            (f"{x} / {y} > 1 or round({z} / 3) == 1", None),
            (f"{x} + {y} < {n}", None),
        ]
        problem.addConstraint(*rng.choice(choices))
    return problem


def test_random_problems_agree_with_python_constraint():
    counts = set()
    for seed in range(400 if EVERYTHING else 80):
        problem = random_problem(Random(seed))
        before = read(problem)
        theirs = {tuple(str(one[v]) for v in problem._variables) for one in solved(problem)}
        for model in (before, read(problem)):  # solving changes a Problem
            ours = {
                tuple(
                    shown_value(model, name, value)
                    for name, value in zip(model.variables, solution, strict=True)
                )
                for solution in rules.brute_force(model)
            }
            assert ours == theirs, seed
        counts.add(len(theirs))
    assert 0 in counts and len(counts) > 20


def test_the_users_own_constraints_accept_just_what_the_library_finds():
    for seed in range(200 if EVERYTHING else 40):
        problem = random_problem(Random(seed))
        reading = Reading(problem)
        every = list(product(*reading.values.values()))
        accepted = {
            s for s, broken in zip(every, first_broken(problem, every), strict=True) if not broken
        }
        assert accepted == set(map(reading.numbers_of, solved(problem))), seed


def solved(problem):
    try:
        return problem.getSolutions()
    except ValueError:  # its sums stumble over a domain that it has emptied
        assert not all(problem._variables.values())
        return []


def shown_value(model, name, value):
    texts = model.shown.json.get(name, {}).get("values")
    return texts[model.variables[name].index(value)].strip("'") if texts else str(value)


def test_a_large_function_is_refused_with_its_line_and_never_called():
    problem = pc.Problem()
    problem.addVariables("abcdefg", range(10))
    problem.addConstraint(too_large := lambda *values: pytest.fail("called"))
    line = too_large.__code__.co_firstlineno
    with pytest.raises(
        ValueError, match=rf"test_imported.py, line {line} has 10,000,000 .* a text"
    ):
        read(problem)


def test_texts_and_classes_are_not_tabulated():
    problem = pc.Problem()
    problem.addVariables("abc", range(1000))
    problem.addConstraint("a * b == c + 1")
    problem.addConstraint(pc.MaxSumConstraint(2.5, [0.5, 0.25, 1]))
    model = read(problem)
    assert model.constraints == ("2 * a + b + 4 * c <= 10", "a * b == c + 1") and not model.notes


def with_text(text, values):
    problem = pc.Problem()
    problem.addVariables("abc", values)
    problem.addConstraint(text)
    return problem


@pytest.mark.parametrize(
    ("text", "values", "as_in_python"),
    [
        ("a + b == c", [0.1, 0.2, 0.3, 0.4], False),  # it rounds
        ("a + b > 0.3", [0.1, 0.2, 0.3, 0.4], False),
        ("a != b != c", range(3), False),  # all different
        ("a / b == c", range(1, 5), True),
        ("1 <= a + b <= 2.5", range(4), True),
        ("a in [b, c]", range(3), True),  # the notation has only numbers there
        ("a ** 40 > b or c", range(4), True),  # past our largest value
    ],
)
def test_a_text_means_what_it_does_to_the_library(text, values, as_in_python):
    model = read(with_text(text, values))
    assert len(rules.brute_force(model)) == len(with_text(text, values).getSolutions())
    assert any("not as Python does" in note for note in model.notes) != as_in_python


@pytest.mark.parametrize("one", [1.0, True, np.True_, Decimal(1)])
def test_equal_values_are_one_value_but_not_in_one_domain(one):
    problem = pc.Problem()
    problem.addVariable("a", [one])
    problem.addVariable("b", [1, 2])
    problem.addConstraint(pc.AllDifferentConstraint())
    assert rules.brute_force(read(problem)) == ((1, 2),)
    problem.addVariable("c", [1, one])
    with pytest.raises(ValueError, match=r"'c' has the values 1 and .* equal and yet not the same"):
        read(problem)


@pytest.mark.slow
def test_random_models_agree_with_cp_sat():
    """In a process of its own, since OR-Tools cannot share one with every other library."""
    count = "400" if EVERYTHING else "50"
    done = subprocess.run(
        [sys.executable, FAULTY.with_name("random_cp_models.py"), count],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
