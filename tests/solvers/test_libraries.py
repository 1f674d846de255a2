"""The library adapters on other units and on models, against brute force.

`mip` is left to the conformance suite, since HiGHS and OR-Tools cannot share a process.
"""

import warnings
from dataclasses import replace
from random import Random

import pytest
from helpers import EASY

from compare.puzzles import rules, variant_generator
from compare.puzzles.random_models import random_model
from compare.puzzles.traps import VariantTraps
from solvers import Cage, Model, Puzzle, Variant
from solvers.contract import BadOption
from solvers.cpsat import CpSat
from solvers.python_constraint import PythonConstraint
from solvers.rewriting.sums import Sum, implied_sums
from solvers.sat import Sat
from solvers.smt import Smt

ADAPTERS = {
    "cpsat": CpSat,
    "cpsat:model=alldiff": lambda: CpSat("alldiff"),
    "python-constraint": PythonConstraint,
    "smt": Smt,
}
# Where libraries part from Python, with the values of a in -3..3 that Python allows.
CORNERS = {
    "a // 2 == -1": [-2, -1],
    "a // -2 == -1": [1, 2],
    "-3 // a == -2": [2],
    "a % 3 == 2": [-1, 2],
    "a % -2 == -1": [-3, -1, 1, 3],
    "3 % a == -1": [-2],
    "not 6 // a > 0": [-3, -2, -1],
    "a == 0 or 6 // a == 3": [0, 2],
    "(6 // a if a else 6) == 6": [0, 1],
    "[5, 6, 7][a] != 6": [0, 2],
    "not [5, 6][a] == 9": [0, 1],
    "a < 0 or [1, 0][a]": [-3, -2, -1, 0],
    "(a or 2) == 2": [0, 2],
    "(a > 0) + (a > 1) == 1": [1],
    "all_different(a, -a, 1)": [-3, -2, 2, 3],
    "count([a, 1, abs(a)], 1) == 2": [-1],
    "(a, a * a) not in [(1, 1), (-2, 4), (3, 3)]": [-3, -1, 0, 2, 3],
}


@pytest.fixture(scope="module", params=ADAPTERS)
def adapter(request):
    return ADAPTERS[request.param]()


def every_solution(adapter, problem, limit=2000):
    answer = adapter.solve(problem, limit)
    assert answer.exhausted
    return sorted(map(tuple, answer.solutions))


def test_a_constraint_means_what_it_means_in_python(adapter):
    for text, values in CORNERS.items():
        # On one variable an adapter may narrow the domain itself, so b stands in for the last a.
        before, _, after = text.replace("abs", "ABS").rpartition("a")
        through_b = f"{before}b{after}".replace("ABS", "abs")
        for texts in ([text, "a == b"], [through_b, "a == b"]):
            model = Model(dict.fromkeys("ab", "-3..3"), texts)
            assert every_solution(adapter, model) == [(a, a) for a in values], texts


def test_random_models_have_the_solutions_of_brute_force(adapter):
    rng = Random(0)
    for _ in range(60 if isinstance(adapter, Smt) else 500):
        model = random_model(rng)
        expected = sorted(rules.brute_force(model))
        assert every_solution(adapter, model) == expected, model.key
        first = adapter.solve(model, 1).solutions
        assert len(first) == bool(expected) and set(map(tuple, first)) <= set(expected), model.key


@pytest.mark.parametrize("kind", variant_generator.KINDS)
def test_variants_have_the_solutions_that_the_generator_finds(adapter, kind):
    rng, make = Random(1), VariantTraps(kind, 4).make
    for problem in (make(rng) for _ in range(4 if isinstance(adapter, Smt) else 15)):
        expected = sorted(map(tuple, variant_generator.solutions(problem.variant, 600)))
        assert every_solution(adapter, problem) == expected, problem.key
        if isinstance(problem, Puzzle):
            assert every_solution(Sat(), problem) == expected, problem.key


def test_the_sums_that_cages_imply_lose_no_solution():
    rng, cpsat = Random(0), CpSat()
    for size in (4, 4, 4, 6, 6, 6):
        proper, _ = variant_generator.proper("killer", size, rng)
        overlapping = Cage((0, 1, size), rng.randint(6, 9), "+")
        for cages in (proper.cages, proper.cages[1:], (*proper.cages[2:], overlapping)):
            variant = replace(proper, cages=cages)
            expected = sorted(map(tuple, variant_generator.solutions(variant, 2000)))
            assert every_solution(cpsat, variant.model()) == expected, variant.as_json()


def test_the_rule_of_45_finds_an_innie_and_an_outie():
    rows = [Sum(dict.fromkeys("abcd", 1), 10)]
    pair, across = Sum(dict.fromkeys("ab", 1), 3), Sum(dict.fromkeys("cdx", 1), 9)
    assert list(implied_sums(rows, [pair, across])) == [
        Sum({"x": -1}, -2),
        Sum({"c": 1, "d": 1}, 7),
    ]


def test_wide_domains_and_large_values(adapter):
    wide = Model({"a": "0..100000", "b": [-(10**12), 7]}, ["a * 3 == 299997", "b < a - 99999"])
    assert every_solution(adapter, wide) == [(99999, -(10**12))]


def test_cpsat_calls_no_deprecated_name(monkeypatch):
    monkeypatch.setattr("ortools.sat.python.cp_model.enable_warnings", True)
    killer = Variant(4, cages=(Cage((0, 1), 3),)).model()
    with warnings.catch_warnings(action="error"):
        for cpsat in (CpSat(), CpSat("alldiff")):
            for problem in (Puzzle.parse(EASY), killer):
                assert all(cpsat.solve(problem, limit).solutions for limit in (1, 2))
        with pytest.raises(DeprecationWarning):  # as the library marks them
            cpsat.cp.CpModel().Name()


def test_any_parameter_of_cpsat_is_checked_and_reaches_the_library():
    texts = {"linearization_level": "2", "cp_model_presolve": "yes", "max_time_in_seconds": "1.5"}
    stated = CpSat(**texts, search_branching="fixed_search").new_solver().parameters
    assert [getattr(stated, name) for name in texts] == [2, True, 1.5]
    assert int(stated.search_branching) == 1
    for option, cause in [
        ({"linearisation_level": "1"}, "Did you mean 'linearization_level'"),
        ({"linearization_level": "high"}, "whole number"),
        ({"cp_model_presolve": "maybe"}, "true or false"),
        ({"search_branching": "sideways"}, "one of .*FIXED_SEARCH"),
        ({"max_time_in_seconds": "-1"}, "CP-SAT refuses"),
    ]:
        with pytest.raises(BadOption, match=cause):
            CpSat(**option)


def test_a_limit_of_cpsats_own_is_no_claim_that_there_is_no_solution():
    holes = dict.fromkeys("abcdefghijkl", "1..11")
    pigeons = Model(holes, [f"{a} != {b}" for a in holes for b in holes if a < b])
    answer = CpSat(max_number_of_conflicts="1").solve(pigeons, 1)
    assert (answer.solutions, answer.exhausted) == ([], False)


@pytest.mark.parametrize(
    ("options", "is_dual"),
    [
        ({}, True),
        ({"solver": "recursive"}, True),
        ({"solver": "optimized"}, False),
        ({"solver": "optimized", "model": "dual"}, True),
        ({"model": "textbook"}, False),
    ],
    ids=str,
)
def test_python_constraint_says_so_where_its_model_has_our_propagator(options, is_dual):
    adapter, puzzle = PythonConstraint(**options), Puzzle.parse("1234" + "." * 12)
    stated, _ = adapter.build(puzzle)
    assert {type(each).__name__ for each, _ in stated._constraints} == {
        "Channel" if is_dual else "AllDifferentConstraint"
    }
    assert ("propagator of our own" in adapter.found.get("note on classic", "")) == is_dual
    assert rules.is_solution(puzzle, adapter.solve(puzzle, 1).solutions[0])
