"""mac: each propagator against its constraint's table of solutions, and the search as a whole."""

import os
import subprocess
import sys
from itertools import combinations, product
from random import Random

import pytest
from helpers import EVERYTHING

import compare
from compare.puzzles.classics import pigeonhole, queens
from compare.puzzles.generating.random_models import random_model
from compare.verify import rules
from solvers import Model
from solvers.contract import Unsupported
from solvers.mac import Mac
from solvers.passes.decomposition import decomposed

EVERY = 10**6
ORDERS = Mac.options["order"].choices
SMALL, POSITIONS, SIZES = range(-3, 5), range(5), range(4)
SPREAD = [-70, -65, -64, -1, 0, 1, 62, 63, 64, 65, 130]  # across the edges of words
ROWS = [tuple(Random(n).choices(SMALL, k=3)) for n in range(300)]

# A constraint, the values to draw each domain from, and the consistency that it claims.
CASES = {
    "clause": ("a == 1 or b < 0 or c != 2", [SMALL] * 3, "arc"),
    "equivalence": ("(a == 1) == (b > 0)", [SMALL] * 2, "arc"),
    "inequality": ("2 * a - 3 * b + c <= -2", [SMALL] * 3, "arc"),
    "equation": ("a - b + c == 2", [SMALL] * 3, "bounds"),
    "weighted equation": ("2 * a - 3 * b + 5 * c == 1", [SMALL] * 3, ""),
    "reified inequality": ("(a + 2 * b <= c) == d", [*[SMALL] * 3, range(2)], "arc"),
    "unequal": ("2 * a - b + c != 1", [SMALL] * 3, "arc"),
    "equal": ("a == b + 1", [SPREAD] * 2, "arc"),
    "reified equal": ("(a == b - 1) == c", [SPREAD, SPREAD, range(2)], "arc"),
    "all different": ("all_different(a, b, c, d, e, f)", [range(6)] * 6, "arc"),
    "offsets": ("all_different(a, b + 1, c - 1, d, e)", [[-1, 0, 63, 64, 65, 130]] * 5, "arc"),
    "arc": ("(a * a + b) % 5 == 0", [SPREAD] * 2, "arc"),
    "table": (f"(a, b, c) in {ROWS}", [SMALL] * 3, "arc"),
    "forbidden": (f"(a, b, c) not in {ROWS}", [SMALL] * 3, "arc"),
    "wildcards": ("(a, b, c) in [(1, ..., 2), (..., 0, 0), (3, 3, ...)]", [SMALL] * 3, "arc"),
    "element": ("[b, c, 64][a] == d", [SMALL, *[SPREAD] * 3], "arc"),
    "maximum": ("max(a, b, c) == d", [SMALL] * 4, "bounds"),
    "minimum": ("min(a, b, c) == d", [SMALL] * 4, "bounds"),
    "count": ("count([a, b, c, d], 1) == e", [*[range(3)] * 4, SMALL], "arc"),
    "abs": ("abs(a) == b", [SMALL] * 2, ""),
    "product": ("a * b == c", [SMALL, SMALL, range(-9, 13)], ""),
    "quotient": ("a // b == c", [range(-9, 10), SMALL, SMALL], ""),
    "remainder": ("a % b == c", [range(-9, 10), SMALL, SMALL], ""),
    "lex": ("[a, b, c] < [d, e, f]", [range(3)] * 6, "arc"),
    "lex or equal": ("[a, b, c] <= [d, e, f]", [range(3)] * 6, "arc"),
    "circuit": ("circuit([a, b, c, d, e])", [POSITIONS] * 5, ""),
    "subcircuit": ("subcircuit([a, b, c, d, e])", [POSITIONS] * 5, ""),
    "no overlap": ("no_overlap([a, b, c, d], [2, 3, e, 1])", [*[range(7)] * 4, SIZES], ""),
    "cumulative": ("cumulative([a, b, c], [2, d, 3], [1, 2, e], f)", [SIZES] * 6, ""),
}
TABULATED = ("arc", "forbidden")


def solutions(model, limit=EVERY, **options):
    solver = Mac(**options)
    answer = solver.solve(decomposed(model, solver.takes).model, limit)
    assert answer.exhausted == (len(answer.solutions) < limit)
    return sorted(tuple(found[: len(model.variables)]) for found in answer.solutions)


def improvements(model, **options):
    solver, found, bounds = Mac(**options), [], []

    def report(solution, bound):
        found.append(tuple(solution[: len(model.variables)]))
        bounds.append(bound)

    assert solver.optimise(decomposed(model, solver.takes).model, report).exhausted
    return found, bounds


def table_of(model):
    rows = list(product(*model.variables.values()))
    holds = rules.are_solutions([(model, row) for row in rows])
    return [row for row, ok in zip(rows, holds, strict=True) if ok]


def domains_at_the_root(model):
    """What propagation leaves before any guess, or None if it fails."""
    from solvers.mac.domains import contains

    (runner,) = Mac(order="static").build(model).runners
    s = runner.store
    s.put(choice_count=0)  # with nothing to guess, the root counts as a solution
    if not len(runner.advance(1, guesses=1)):
        return None
    pairs = zip(s.declared, model.variables.values(), strict=True)
    return [[value for value in values if contains(s, x, value)] for x, values in pairs]


@pytest.mark.parametrize("name", CASES)
def test_a_propagator_is_sound_and_as_consistent_as_it_claims(name, monkeypatch):
    from solvers.mac import network, tabulating

    text, pools, claim = CASES[name]
    if name not in TABULATED:
        monkeypatch.setattr(tabulating, "BUDGET", 0)
    rng, pruned = Random(name), 0
    for _ in range(30):
        domains = [rng.sample(pool, rng.randint(1, min(4, len(pool)))) for pool in pools]
        if claim == "bounds":
            domains = [range(min(values), max(values) + 1) for values in domains]
        model = Model(dict(zip("abcdef", domains, strict=False)), [text])
        rows, left = table_of(model), domains_at_the_root(model)
        supported = [sorted(set(column)) for column in zip(*rows, strict=True)] or None
        pruned += left != list(map(sorted, domains))
        if rows:
            assert all(set(a) <= set(b) for a, b in zip(supported, left, strict=True)), domains
        if claim == "arc":
            assert left == supported, domains
        elif claim == "bounds":
            ends = [each and [(d[0], d[-1]) for d in each] for each in (left, supported)]
            assert ends[0] == ends[1], domains
        assert solutions(model, order=rng.choice(ORDERS)) == rows, domains
        with monkeypatch.context() as patch:  # and where no domain can have a hole
            patch.setattr(network, "WIDE", 0)
            assert solutions(model) == rows, domains
    assert pruned


@pytest.mark.parametrize(
    ("variables", "text", "first"),
    [
        # Edge finding: b and c leave a no room before 8, though no pair says so.
        ({"a": "0..20", "b": "1..6", "c": "1..6"}, "no_overlap([a, b, c], [4, 3, 4])", (8, 20)),
        ({"a": "1..9", "b": "1..2"}, "cumulative([a, b], [2, 4], [2, 2], 3)", (5, 9)),
        ({"a": "1..4"} | dict.fromkeys("bcd", "0..4"), "circuit([b, 2, a, c, d])", (3, 4)),
    ],
)
def test_what_the_hard_constraints_deduce(variables, text, first):
    left = domains_at_the_root(Model(variables, [text]))[0]
    assert (left[0], left[-1]) == first


@pytest.mark.parametrize("inference", ["none", "forward", "arc"])
def test_random_models_get_the_answers_of_brute_force(inference, monkeypatch):
    from solvers.mac import solving, tabulating

    monkeypatch.setattr(solving, "TURN", 2)  # so that even these pause, race and restart
    monkeypatch.setattr(solving, "FIRST_RESTART", 2)
    for seed in range(150 if EVERYTHING else 60):
        rng = Random(f"{inference} {seed}")
        monkeypatch.setattr(tabulating, "BUDGET", rng.choice([0, 10**6]))
        model = random_model(rng, objective=seed % 3 == 0)
        options, every = {"inference": inference, "order": rng.choice(ORDERS)}, table_of(model)
        if not model.objective:
            assert solutions(model, **options) == every, model.key
            continue
        found, bounds = improvements(model, **options)
        assert set(found) <= set(every) and bool(found) == bool(every), model.key
        if found:
            sign = -1 if model.objective.maximize else 1
            costs = [sign * value for value in rules.objective_values(model, found)]
            assert costs == sorted(set(costs), reverse=True), model.key
            assert costs[-1] == min(sign * v for v in rules.objective_values(model, every))
            assert all(sign * bound <= costs[-1] for bound in bounds), model.key


def textbook_guesses(left, forward, mrv, placed=()):
    """The assignments that the textbook's algorithms try on n queens; `left` has the open rows."""

    def apart(one, other):
        return abs(one[1] - other[1]) not in (0, abs(one[0] - other[0]))

    if not left:
        return 0
    row = min(left, key=lambda row: len(left[row]) * mrv)
    guesses = len(left[row])
    for queen in [(row, column) for column in left[row]]:
        rest = {
            other: [column for column in columns if not forward or apart(queen, (other, column))]
            for other, columns in left.items()
            if other != row
        }
        if all(rest.values()) and all(apart(queen, other) for other in placed):
            guesses += textbook_guesses(rest, forward, mrv, (*placed, queen))
    return guesses


@pytest.mark.parametrize(("inference", "order"), [*product(["none", "forward"], ["static", "mrv"])])
def test_it_guesses_as_the_textbook_does(inference, order):
    answer = Mac(inference, order).solve(queens(8), EVERY)
    expected = textbook_guesses(
        dict.fromkeys(range(8), range(8)), inference != "none", order == "mrv"
    )
    assert (len(answer.solutions), answer.counters["guesses"]) == (92, expected)


def test_wdeg_finds_the_hard_part_that_the_other_orders_leave_to_the_last():
    hard = pigeonhole(4)
    easy = {f"e{n}": range(2) for n in range(8)}
    model = Model(easy | hard.variables, hard.trees)
    guesses = {order: Mac(order=order).solve(model, 1).counters["guesses"] for order in ORDERS}
    assert 100 * guesses["wdeg"] < guesses["mrv"] == guesses["static"]


def test_a_long_count_has_each_solution_once():
    found = solutions(queens(11))
    assert len(found) == len(set(found)) == 2680
    assert len(solutions(queens(11), limit=2679)) == 2679


def test_a_deep_search_outgrows_its_first_trail():
    names = [f"x{n}" for n in range(400)]
    model = Model(dict.fromkeys(names, "0..399"), [f"all_different({', '.join(names)})"])
    assert solutions(model, limit=1, order="static") == [tuple(range(400))]


def test_helpers_do_not_multiply_solutions():
    model = Model({"h": "0..50", "a": "0..3", "b": "0..3"}, ["a + b < h < 5"], helpers=["h"])
    found = [model.projection(solution) for solution in solutions(model)]
    assert sorted(found) == [pair for pair in product(range(4), repeat=2) if sum(pair) < 4]


def test_a_decomposition_of_helpers_does_not_multiply_solutions():
    model = Model({"a": "0..1", "h": "0..2"}, ["not circuit([h, a, 0])"], helpers=["h"])
    assert [solution[0] for solution in solutions(model)] == [0, 1]


def test_wide_and_sparse_domains():
    sparse = [-(10**12), 5, 7, 10**9, 10**9 + 2]
    variables = {"a": sparse, "b": sparse, "c": "0..10000000"}
    model = Model(variables, ["a + 2 == b", "c * c == 49 * 10 ** 12", "a % 1000 != c // 9999"])
    assert solutions(model) == [(5, 7, 7 * 10**6), (10**9, 10**9 + 2, 7 * 10**6)]
    best = Model(dict.fromkeys("ab", "0..10000000"), ["3 * a + b < 10 ** 7"], maximize="4 * a + b")
    assert improvements(best)[0][-1] == (3333333, 0)


@pytest.mark.parametrize("inference", ["none", "forward", "arc"])
def test_a_gap_in_a_wide_domain_is_crossed_in_one_step(inference):
    variables, far = dict.fromkeys("ab", (0, 10**14)), 10**14
    assert solutions(Model(variables, [f"a + {far} == b"]), inference=inference) == [(0, far)]
    assert solutions(Model(variables, ["a < b", "b < a"]), inference=inference) == []


def test_a_table_with_thousands_of_values_in_a_column_stays_a_table():
    rows = [(3 * n, 7 * n % 5003) for n in range(4200)]
    variables = {"a": "0..20000", "b": "0..5002"}
    model = Model(variables, ["(a, b) in rows", "b % 1000 == 5"], tables={"rows": rows})
    assert len(Mac().build(model).stated.network.propagators) < 10
    assert solutions(model) == [row for row in rows if row[1] % 1000 == 5]


def test_overflow_is_unsupported():
    """Each part is within a model's limits, but the terms of the sum are not, all together."""
    big = dict.fromkeys([f"x{n}" for n in range(2000)], (10**15 - 1, 10**15))
    model = Model(big, [f"sum([{', '.join(f'x{n} - x{n + 1}' for n in range(0, 2000, 2))}]) == 0"])
    with pytest.raises(Unsupported, match="overflow"):
        solutions(model, limit=1)


def test_the_teachers_experiment_plots_guesses_against_size():
    solvers = ["mac:inference={none,forward,arc},order=static"]
    sizes = [Model(queens(n).variables, queens(n).trees, level="q", rating=n) for n in (5, 6, 7)]
    run = compare.run(puzzles=sizes, solvers=solvers, solutions=100, jobs=1)
    assert run.correct and set(run.results["fault"]) == {""}
    (figure,) = [f for title, f in run.figures.items() if "Guesses against size" in title]
    drawn = sorted(list(trace.customdata) for trace in figure.data)
    counted = run.results.sort_values("index").groupby("solver")["guesses"].agg(list)
    assert drawn == sorted(counted)
    assert all(a < b for pair in combinations(drawn, 2) for a, b in zip(*pair, strict=True))


def test_it_runs_as_plain_python_too():
    code = (
        "from compare.puzzles.classics import all_interval; from solvers.mac import Mac;"
        "print(len(Mac().solve(all_interval(6), 99).solutions))"
    )
    env = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    assert subprocess.check_output([sys.executable, "-c", code], env=env, text=True) == "24\n"


def test_a_sudoku_run_does_not_load_it():
    code = (
        "import sys, solvers.mac, solvers.compiled.mrv;"
        "print([name for name in sys.modules if name.startswith('solvers.mac.')])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
