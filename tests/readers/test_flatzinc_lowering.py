"""From FlatZinc to our model: old arrays, sets, implied bounds, and the names in refusals."""

import json
import subprocess
from itertools import combinations, product
from pathlib import Path
from random import Random

import pytest
from helpers import needs, results

import compare
from compare.readers import flatzinc
from compare.readers.flatzinc.bounding import UNBOUNDED, implied_domains
from compare.readers.flatzinc.lowering import Lowering
from compare.readers.streams import Unreadable
from compare.verify import rules
from solvers.problems.expression import Node, checker

LIBRARY = Path(flatzinc.__file__).with_name("library")


def lowered(text, goal="satisfy"):
    return Lowering(f"{text} solve {goal};").model("m")


def answers(model):
    own = [name not in model.helpers for name in model.variables]
    return {
        model.answer_text([v if kept else None for v, kept in zip(values, own, strict=True)])
        for values in rules.brute_force(model)
    }


def compiled(text):
    """The model that MiniZinc's compiler gives with our library."""
    solver = {"id": "m", "name": "m", "version": "1", "executable": "none", "mznlib": str(LIBRARY)}
    Path("to.msc").write_text(json.dumps(solver))
    Path("m.mzn").write_text(text)
    words = ["minizinc", "-c", "--solver", "to.msc", "--no-chain-compression", "m.mzn"]
    subprocess.run(words, check=True)
    return Lowering(Path("m.fzn").read_text()).model("m")


def test_an_array_of_flatzinc_1_declares_its_variables():
    model = lowered("""array [1..3] of var 1..3: seat :: output_array([0..2]);
    array [1..2] of var bool: spare :: var_is_introduced;
    constraint int_lt(seat[1], seat[2]); constraint int_ne(seat[2], seat[3]);""")
    assert answers(model) == {
        f"seat[0]={a} seat[1]={b} seat[2]={c}"
        for a, b, c in product([1, 2, 3], repeat=3)
        if a < b != c
    }


def test_a_global_is_known_by_its_name_in_flatzinc_1():
    text = "array [1..3] of var 1..3: x; constraint all_different_int([x[1], x[2]]);"
    assert len(answers(lowered(f"{text} constraint count(x, 1, 2);"))) == 4


def test_a_set_is_shown_by_its_members():
    model = lowered("""var set of 1..3: team :: output_var; constraint set_card(team, 1);
    array [1..2] of var set of 2..3: all :: output_array([1..2]) = [{3}, {}];
    var set of {1, 3}: odd = team;""")
    assert answers(model) == {
        "team{1}=true team{2}=false team{3}=false all[1]{3}=true",
        "team{1}=false team{2}=false team{3}=true all[1]{3}=true",
    }


SETS = {
    "set_in(n, s)": lambda s, t, n, p: n in s,
    "set_in_reif(3, t, p)": lambda s, t, n, p: p == (3 in t),
    "set_card(s, n)": lambda s, t, n, p: len(s) == n,
    "set_eq_reif(s, t, p)": lambda s, t, n, p: p == (s == t),
    "set_ne(s, 1..2)": lambda s, t, n, p: s != {1, 2},
    "set_subset(s, t)": lambda s, t, n, p: s <= t,
    "set_superset_imp(s, t, p)": lambda s, t, n, p: s >= t or not p,
    "set_lt(s, t)": lambda s, t, n, p: sorted(s) < sorted(t),
    "set_le_reif(t, s, p)": lambda s, t, n, p: p == (sorted(t) <= sorted(s)),
    "set_le({1, 3}, s)": lambda s, t, n, p: sorted(s) >= [1, 3],
    "set_lt({}, {})": lambda s, t, n, p: False,
    "set_union(s, {4}, t)": lambda s, t, n, p: s | {4} == t,
    "set_intersect(s, t, {2})": lambda s, t, n, p: s & t == {2},
    "set_diff(1..3, s, t)": lambda s, t, n, p: {1, 2, 3} - s == t,
    "set_symdiff(s, t, 1..2)": lambda s, t, n, p: s ^ t == {1, 2},
    "array_set_element(n, [{}, 2..3], s)": lambda s, t, n, p: (n, s) in [(1, set()), (2, {2, 3})],
    "array_var_set_element(n, [t, {1}], s)": lambda s, t, n, p: (n, s) in [(1, t), (2, {1})],
}


@pytest.mark.parametrize("call", SETS)
def test_a_predicate_on_sets_has_minizincs_meaning(call):
    def subsets(*universe):
        return [set(some) for n in range(4) for some in combinations(universe, n)]

    text = "var set of 1..3: s; var set of 2..4: t; var 0..3: n; var bool: p;"
    expected = {
        (*[v in s for v in (1, 2, 3)], *[v in t for v in (2, 3, 4)], n, p)
        for s, t, n, p in product(subsets(1, 2, 3), subsets(2, 3, 4), range(4), range(2))
        if SETS[call](s, t, n, p)
    }
    assert set(rules.brute_force(lowered(f"{text} constraint {call};"))) == expected


def test_inequalities_bound_a_variable():
    model = lowered(
        """var int: chairs; var int: tables; var int: gain :: var_is_introduced;
        constraint int_lin_eq([3, 8, -1], [chairs, tables, gain], 0) :: defines_var(gain);
        constraint int_lin_le([2, 5], [chairs, tables], 23);
        constraint int_le(0, chairs); constraint int_lt(-1, tables);""",
        "maximize gain",
    )
    assert model.variables == {"chairs": range(12), "tables": range(5)}
    assert max(rules.objective_values(model, rules.brute_force(model))) == 36


@pytest.mark.parametrize(
    ("call", "values"),
    [
        ("int_abs(x, a)", range(-3, 4)),
        ("int_times(x, x, 10)", range(-3, 4)),
        ("int_times(x, a, 6)", range(-6, 7)),
        ("array_int_element(x, [1, 2], a)", range(1, 3)),
        ("set_in(x, {-4, 2})", range(-4, 3)),
        ("compare_circuit(1, [x, a, 1])", range(1, 4)),
        ("fzn_global_cardinality([a, a], [1], [x])", range(3)),
    ],
)
def test_other_constraints_bound_a_variable(call, values):
    assert lowered(f"var int: x; var 1..3: a; constraint {call};").variables["x"] == values


def test_bounds_that_contradict_each_other_mean_no_solution():
    text = "var int: x; var int: y; constraint int_lt(3, x); constraint int_le(x, 2);"
    assert not answers(lowered(text))


def test_implied_bounds_lose_no_solution():
    rng, bounded = Random(0), 0

    def term(depth):
        if depth == 0 or rng.random() < 0.3:
            return rng.choice(["x", "y", "x", "y", "a", rng.randint(-5, 5)])
        op = rng.choice(["sum", "sum", "*", "*", "//", "%", "min", "max", "abs", "neg", "element"])
        width = {"abs": 1, "neg": 1, "element": 3}.get(op, 2)
        return Node(op, tuple(term(depth - 1) for _ in range(width)))

    points = [{"x": x, "y": y, "a": a} for x, y, a in product(*[range(-9, 10)] * 2, range(-1, 2))]
    for _ in range(300):
        signs = rng.choices(["==", "<=", "<", ">=", ">"], k=rng.randint(1, 4))
        trees = [Node(sign, (term(2), term(1))) for sign in signs]
        found = implied_domains({"x": UNBOUNDED, "y": UNBOUNDED, "a": range(-1, 2)}, trees)
        for point in filter(checker(Node("and", (*trees, 1))), points):
            assert all(point[name] in found[name] for name in found), trees
        bounded += bool(found)
    assert bounded > 150


def test_a_range_may_be_as_wide_as_in_json():
    model = lowered("var 0..86400000: start; var 0..4294967296: end;")
    assert model.variables == {"start": range(86400001), "end": range(2**32 + 1)}


LOCAL = """var 1..3: a; var bool: p; var int: t :: var_is_introduced;
var bool: same :: var_is_introduced; var bool: large :: var_is_introduced;
var bool: both :: var_is_introduced;
constraint int_eq_reif(t, a, same) :: defines_var(same);
constraint int_lt_reif(2, t, large) :: defines_var(large);
constraint array_bool_and([same, large], both) :: defines_var(both);"""


def test_a_local_variable_takes_the_value_that_its_condition_gives_it():
    model = lowered(f"{LOCAL} constraint bool_clause([both, p], []);")
    assert answers(model) == {"a=1 p=1", "a=2 p=1", "a=3 p=1", "a=3 p=0"}


@pytest.mark.parametrize(
    "more",
    [
        "constraint bool_clause([p], [both]);",
        "constraint bool_eq(both, p);",
        "constraint bool_clause([both, p], []); constraint int_ne(t, 1);",
        "constraint bool_clause([both, p], []); constraint bool_clause([large], [p]);",
    ],
)
def test_a_local_variable_is_left_free_where_a_value_could_lose_solutions(more):
    with pytest.raises(Unreadable, match=r"a local variable .* no bounds, in a constraint on a"):
        lowered(LOCAL + more)


LONG = "a_long_name_" * 9


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"var int: {LONG};", f"the variable {LONG} has no bounds"),
        ("var int: n; constraint int_le(0, n);", "the variable n has no upper bound"),
        ("var 0..4294967297: n;", "the variable n has too many values"),
        (
            "var int: X_INTRODUCED_0_; var int: n; constraint int_lt(X_INTRODUCED_0_, n);",
            "the variable n has no bounds",
        ),
        (
            "var int: X_INTRODUCED_0_; array [1..1] of var int: load = [X_INTRODUCED_0_];"
            "constraint int_ne(load[1], 0);",
            "a variable in the array load has no bounds",
        ),
        (
            "var float: X_INTRODUCED_0_; var float: X_INTRODUCED_1_;"
            f"array [1..1] of var float: {LONG} = [X_INTRODUCED_1_];",
            f"{LONG}: it is a float variable",
        ),
        ("var 1..2: a; var float: X_INTRODUCED_0_;", "an expression in it has a float value"),
        ("var string: x;", "x: it is a string variable"),
        ("array [1..2] of var string: x;", "x: it is a string variable"),
        ("var set of int: s;", "s: a set variable needs its possible members"),
        ("var set of 1..99999999999: s;", "limit of 100,000"),
        ("array [1..99999999999] of var bool: x;", "limit of 100,000"),
        ("array [1..99999] of var set of 1..99999: x;", "limit of 100,000"),
    ],
    ids=lambda text: text[:30],
)
def test_a_refusal_has_the_users_whole_name(text, message):
    with pytest.raises(Unreadable, match=message) as refusal:
        lowered(text)
    assert "INTRODUCED" not in str(refusal.value)


@needs("minizinc")
@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("array[1..4] of var 1..4: d; constraint product(d) = 12 \\/ sum(d) = 15;", 28),
        ("array[1..3] of var 1..2: d; constraint product(d) = 2 \\/ product(d) = 8;", 4),
        (
            'include "circuit.mzn"; array[1..4] of var 1..4: x;'
            "constraint circuit(x) /\\ all_different(x);",
            6,
        ),
        (
            'include "subcircuit.mzn"; array[1..3] of var 1..3: x;'
            "constraint subcircuit(x) /\\ alldifferent(x);",
            6,
        ),
        (
            "var bool: p; var bool: q;constraint not ((not (p xor true)) -> (false xor (q -> p)));",
            0,
        ),
    ],
    ids=["product", "products", "circuit's include", "subcircuit's include", "negated xor"],
)
def test_a_compiled_model_has_its_count(text, count):
    model = compiled(f"{text} solve satisfy;")
    compare.run(puzzles=[model], solvers=["cpsat"], solutions=100, out="run")
    row = results("run").iloc[0]
    assert (row["status"], row["solutions"]) == ("solved" if count else "unsolvable", count)
