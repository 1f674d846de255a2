"""The library adapters on other units and on models, against brute force.

`mip` is left to the conformance suite, since HiGHS and OR-Tools cannot share a process.
"""

import warnings
from dataclasses import replace
from functools import partial
from random import Random

import pytest
from helpers import EASY, EVERYTHING

from compare.puzzles.generating import variant_generator
from compare.puzzles.generating.random_models import random_model
from compare.puzzles.generating.traps import VariantTraps
from compare.verify import rules
from solvers import Cage, Model, Puzzle, Variant
from solvers.contract import BadOption, Unsupported
from solvers.cpmpy import Cpmpy
from solvers.cpsat import CpSat
from solvers.passes.decomposition import decomposed
from solvers.passes.sums import Sum, implied_sums
from solvers.problems.constraints import GLOBALS
from solvers.python_constraint import PythonConstraint
from solvers.sat import Sat
from solvers.smt import Smt

ADAPTERS = {
    "cpsat": CpSat,
    "cpsat:model=alldiff": lambda: CpSat("alldiff"),
    "python-constraint": PythonConstraint,
    "python-constraint:solver=optimized": lambda: PythonConstraint(solver="optimized"),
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
    """As a worker asks for them."""
    taken = decomposed(problem, adapter.takes).model if isinstance(problem, Model) else problem
    answer = adapter.solve(taken, limit)
    assert answer.exhausted
    return sorted(tuple(found[: len(rules.givens(problem))]) for found in answer.solutions)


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
    count = 60 if isinstance(adapter, Smt) else 250
    for _ in range(count if EVERYTHING else count // 4):
        model = random_model(rng)
        expected = sorted(rules.brute_force(model))
        assert every_solution(adapter, model) == expected, model.key
        found = adapter.solve(decomposed(model, adapter.takes).model, 1).solutions
        first = {tuple(values[: len(model.variables)]) for values in found}
        assert len(first) == bool(expected) and first <= set(expected), model.key


BACK_ENDS = [
    pytest.param(partial(Cpmpy, name), id=name, marks=[] if name == "choco" else pytest.mark.slow)
    for name in ("ortools", "choco", "pumpkin", "pysat", "z3")
]


@pytest.mark.parametrize("make", [*ADAPTERS.values(), *BACK_ENDS])
def test_every_global_has_the_solutions_of_brute_force(make):
    adapter, rng = make(), Random(2)
    for name in GLOBALS:
        if name == "power" and adapter.engine == "pysat":
            continue  # its products take minutes to encode as clauses
        count = 25 if name in adapter.globals and isinstance(adapter, CpSat) else 5
        for _ in range(count if EVERYTHING else count * 2 // 5):
            model = random_model(rng, with_global=name)
            assert every_solution(adapter, model) == sorted(rules.brute_force(model)), model.key


@pytest.mark.parametrize("make", [CpSat, *BACK_ENDS])
def test_an_optimum_is_that_of_brute_force_and_no_bound_passes_it(make):
    adapter, rng = make(), Random(3)
    for _ in range(100 if isinstance(adapter, CpSat) else 15):
        model, found, bounds = random_model(rng, objective=True), [], []
        if not (solutions := rules.brute_force(model)) and adapter.engine == "pumpkin":
            continue  # CPMpy can fail while it states a plain contradiction to it

        def report(solution=None, bound=None, found=found, bounds=bounds):
            found.append(solution) if solution else bounds.append(bound)

        assert adapter.optimise(decomposed(model, adapter.takes).model, report).exhausted
        assert bool(found) == bool(solutions), model.key
        if found:
            sign, last = (
                -1 if model.objective.maximize else 1,
                tuple(found[-1][: len(model.variables)]),
            )
            best = min(sign * value for value in rules.objective_values(model, solutions))
            assert last in solutions and sign * rules.objective_value(model, last) == best, (
                model.key
            )
            assert all(sign * bound <= best for bound in bounds), model.key


@pytest.mark.parametrize("make", [CpSat, Smt, *BACK_ENDS])
def test_sparse_and_large_values_are_solved_or_declined_for_their_size(make):
    adapter, sparse = make(), [0, 50_000, 100_000]
    for a, b, text in [
        (sparse, "0..3", "a // 50000 != b"),
        (sparse, sparse, "all_different(a, b, 0) and a + b > 100000"),
        ([-50_000, 7], [1, 50_000], "a // b == 0"),
        ([-50_000, 7], [1, 50_000], "a % b == 7"),
        ([-(10**10), 7], [1, 10**10], "a // b == 0"),
    ]:
        model = Model({"a": a, "b": b}, [text])
        multiplies = adapter.engine == "pumpkin" and "all_different" not in text
        if multiplies or (adapter.engine == "choco" and model.magnitude > 2**31):
            with pytest.raises(Unsupported, match="a value can pass"):
                adapter.solve(model, 9)
        else:
            assert every_solution(adapter, model) == sorted(rules.brute_force(model)), text


def test_cpsat_declines_what_is_past_64_bits():
    huge = Model({f"x{n}": [0, 10**15, -(10**15)] for n in range(10_000)}, ["x0 < x1"])
    with pytest.raises(Unsupported, match="64-bit"):
        CpSat().solve(huge, 1)


def test_cpsat_keeps_rectangles_without_area_out_of_the_way():
    model = Model(
        dict.fromkeys("ab", "0..1"), ["no_overlap_2d([b,a,a], [a,a,-a], [2,b,b], [b,b,0])"]
    )
    assert every_solution(CpSat(), model) == [(0, 0), (0, 1), (1, 0)]


def test_cpsat_is_tuned_on_grids_alone_and_says_so():
    cpsat, killer = CpSat(), Variant(4, cages=(Cage((0, 1), 3),)).model()
    for problem, is_tuned in [
        (Puzzle.parse(EASY), True),
        (killer, True),
        (Model({"a": [1]}, []), False),
    ]:
        solver = CpSat().new_solver()
        cpsat.new_solver = lambda solver=solver: solver
        cpsat.solve(problem, 1)
        assert solver.parameters.cp_model_presolve != is_tuned
        assert any("tuned" in caveat for caveat in cpsat.caveats(problem)) == is_tuned
    assert not list(CpSat("alldiff", tuned=False).caveats(killer))


def test_an_optimum_within_a_gap_that_the_user_allows_is_no_proof():
    items = {f"x{n}": "0..1" for n in range(30)}
    weight, value = (" + ".join(f"{n * k % 37 + 5} * x{n}" for n in range(30)) for k in (7, 11))
    model = Model(items, [f"{weight} <= 200"], maximize=value)
    lax = CpSat(absolute_gap_limit="1000", cp_model_presolve="false")
    assert not lax.optimise(model, lambda *_, **__: None).exhausted
    assert CpSat().optimise(model, lambda *_, **__: None).exhausted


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
    answer = CpSat(max_number_of_conflicts="1", cp_model_presolve="false").solve(pigeons, 1)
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
    assert ("propagator of our own" in "".join(adapter.caveats(Puzzle.parse("." * 16)))) == is_dual
    assert rules.is_solution(puzzle, adapter.solve(puzzle, 1).solutions[0])


def test_cpsat_gets_no_optional_task_for_a_length_that_may_be_0_in_cumulative():
    """The library ignores such a task by itself, and searches many times as long if told to."""
    model = Model(dict.fromkeys("abn", "0..2"), ["cumulative([a, b], [n, 2], [1, 1], 1)"])
    stated, _ = CpSat().build(model)
    assert not any(len(each.enforcement_literal) for each in stated.proto.constraints)
    assert every_solution(CpSat(), model) == list(rules.brute_force(model))
