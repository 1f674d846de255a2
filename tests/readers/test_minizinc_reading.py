"""MiniZinc, FlatZinc and DIMACS files."""

import gzip
import io
import json
import os
import subprocess
from itertools import product
from pathlib import Path
from random import Random

import pytest
from helpers import EASY, cli, cli_here, needs, results

import compare
from compare.errors import BadInput
from compare.readers import Reader, flatzinc
from compare.readers.flatzinc import compiler
from compare.readers.flatzinc.predicates import PREDICATES
from compare.verify import rules
from solvers.contract import Unsupported

minizinc = needs("minizinc")
QUEENS = """include "globals.mzn";
int: n;
array[0..n - 1] of var 1..n: q;
constraint all_different(q) /\\ all_different([q[i] + i | i in 0..n - 1]);
constraint all_different([q[i] - i | i in 0..n - 1]);
solve :: int_search(q, first_fail, indomain_min) satisfy;
output [show(q[0])];
"""


def problem(name, text, **more):
    Path(name).write_bytes(text.encode() if isinstance(text, str) else text)
    (entry,) = Reader(print, **more).read(name)
    return entry.puzzle


def read(name, text, **more):
    return problem(name, text, **more).as_model()


def answers(model):
    own = [name not in model.helpers for name in model.variables]
    return {
        model.answer_text(
            [value if kept else None for value, kept in zip(values, own, strict=True)]
        )
        for values in rules.brute_force(model)
    }


def div(a, b):
    return int(a / b) if b else None


BUILTINS = {
    "int_div(a, b, c)": lambda a, b, c, p, q: div(a, b) == c,
    "int_mod(a, b, c)": lambda a, b, c, p, q: b and a - b * div(a, b) == c,
    "int_pow(a, b, c)": lambda a, b, c, p, q: c == (a**b if b >= 0 else div(1, a**-b)),
    "int_times(a, b, c)": lambda a, b, c, p, q: a * b == c,
    "int_abs(a, b)": lambda a, b, c, p, q: abs(a) == b,
    "array_int_minimum(a, [b, c, 1])": lambda a, b, c, p, q: a == min(b, c, 1),
    "array_var_int_element(a, [b, -1], c)": lambda a, b, c, p, q: (a, c) in ((1, b), (2, -1)),
    "int_lin_le([-1, 1], [a, b], -2)": lambda a, b, c, p, q: b - a <= -2,
    "int_lin_ne_reif([2, -1, 0], [a, b, c], 1, p)": lambda a, b, c, p, q: p == (2 * a - b != 1),
    "int_lt_imp(a, b, p)": lambda a, b, c, p, q: a < b or not p,
    "set_in_reif(a, {-2, 3}, false)": lambda a, b, c, p, q: a not in (-2, 3),
    "set_in(a, 1..0)": lambda a, b, c, p, q: False,
    "bool_clause([p, false], [q])": lambda a, b, c, p, q: p or not q,
    "bool_xor(p, q)": lambda a, b, c, p, q: p != q,
    "bool_xor(p, true, q)": lambda a, b, c, p, q: p != q,
    "bool_not(p, q)": lambda a, b, c, p, q: p != q,
    "array_bool_and([], p)": lambda a, b, c, p, q: p,
    "array_bool_xor([p, q, true])": lambda a, b, c, p, q: p == q,
    "bool_lin_eq([2, -1], [p, q], a)": lambda a, b, c, p, q: 2 * p - q == a,
}


@pytest.mark.parametrize("call", BUILTINS)
def test_a_builtin_has_minizincs_meaning(call):
    text = "var -3..3: a; var -3..3: b; var -3..3: c; var bool: p; var bool: q;"
    model = read("m.fzn", f"{text} constraint {call}; solve satisfy;")
    every = product(*[range(-3, 4)] * 3, range(2), range(2))
    assert set(rules.brute_force(model)) == {v for v in every if BUILTINS[call](*v)}


FLAT = """% a comment
predicate unused(var int: x);
array [1..3] of int: weights = [1, 1, -1];
var 0..2: X_INTRODUCED_0_;
var {0, 2}: X_INTRODUCED_1_;
var bool: in :: output_var;
var int: s :: var_is_introduced :: is_defined_var;
var 0..2: r :: var_is_introduced :: is_defined_var;
var bool: t :: var_is_introduced :: is_defined_var;
var 1..3: free :: var_is_introduced;
array [1..4] of var int: x :: output_array([0..1, 3..4]) =
  [X_INTRODUCED_0_, 7, X_INTRODUCED_1_, X_INTRODUCED_0_];
constraint int_lin_eq(weights, [x[1], X_INTRODUCED_1_, s], 0) :: defines_var(s);
constraint int_div(2, X_INTRODUCED_0_, r) :: defines_var(r);
constraint int_eq_reif(r, 1, t) :: defines_var(t) :: mzn_path("a;b");
constraint bool_clause([in, t], []);
constraint int_le(s, 2);
solve :: seq_search([int_search(x, first_fail, indomain_min, complete)]) satisfy;
"""


def test_answers_have_the_models_names_and_what_the_compiler_defined_is_inlined():
    model = read("m.fzn.gz", gzip.compress(FLAT.encode()))
    assert answers(model) == {  # with x[0,3] = 0 the division has no value, whatever `in` is
        f"in={truth} x[0,3]={x} x[0,4]=7 x[1,3]=0 x[1,4]={x}"
        for truth, x in (("true", 1), ("true", 2), ("false", 2))
    }
    assert len(model.helpers) == 2  # r, which may be undefined, and free
    assert model.notes == ("MiniZinc's search annotation seq_search is ignored",)


def test_definitions_in_a_cycle_or_with_a_telling_domain_lose_nothing():
    text = """var 0..3: a; var 0..9: u :: var_is_introduced; var 0..9: v :: var_is_introduced;
    var {1, 3}: w :: var_is_introduced;
    constraint int_max(v, a, u) :: defines_var(u); constraint int_min(u, 2, v) :: defines_var(v);
    constraint int_plus(a, 1, w) :: defines_var(w); constraint int_eq(u, 2); solve satisfy;"""
    assert answers(read("m.fzn", text)) == {"a=0", "a=2"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("var 1..2: a; constraint int_le(a, b); solve satisfy;", "int_le: b is not declared"),
        ("var 1..2: a; constraint bool_clause([a], []); solve satisfy;", "an array of Booleans"),
        ("var 1..2: a; constraint int_le(a, 1.5); solve satisfy;", "expected one integer"),
        ("var 1..2: a;\nconstraint int_le(a,\n", "line 2: expected a value, and found the end"),
        ("var 1..2: a;", "no solve item"),
        ("var 1..2: a;\nsolve minimize b;", "line 2: minimize: b is not declared"),
        ("array [1..99999999999] of var bool: x; solve satisfy;", "limit of 2,000,000 values"),
        (f"constraint f({'[' * 5000}", "nested past the limit"),
    ],
    ids=lambda text: text[:20],
)
def test_flatzinc_that_is_refused(text, message):
    with pytest.raises(BadInput, match=message):
        problem("m.fzn", text)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("var 0.0..1.0: f;", "f is a float variable"),
        ("var int: n;", "the variable n has no bounds"),
        ("var 1..2: a; constraint fzn_tree(a);", "fzn_tree: compare does not know"),
    ],
)
def test_flatzinc_that_is_read_and_has_no_translation(text, reason):
    original = problem("m.fzn", f"{text} solve satisfy;")
    with pytest.raises(Unsupported, match=reason):
        original.as_model()


def test_damaged_flatzinc_is_read_or_refused():
    rng, words, read_whole = Random(0), FLAT.replace("(", " ( ").replace(",", " , ").split(" "), 0
    extras = [*'[]{}(),;:="%', "..", "1.5", "-1", "0", "9" * 25, "1..0", "{}", "[]", "x", "set of"]
    extras += ["float", "weights", "é", "/*", "0..9999999999999999999999", *PREDICATES]
    for _ in range(5000 if os.environ.get("COMPARE_TEST_EVERYTHING") else 1500):
        damaged = list(words)
        for _ in range(rng.choice([1, 1, 2, 3])):
            place = rng.randrange(len(damaged))
            damaged[place : place + rng.choice([0, 1, 1, 2])] = [
                rng.choice(rng.choice([words, extras]))
            ]
        found = list(flatzinc.read_flatzinc(io.StringIO(" ".join(damaged)), "m.fzn"))
        read_whole += hasattr(found[-1], "puzzle") and found[-1].puzzle.is_translatable()
    assert read_whole > 20


@minizinc
def test_a_problem_for_each_data_file():
    Path("queens.mzn").write_text(QUEENS, "utf-8-sig")
    Path("sizes").mkdir()
    Path("sizes/4.dzn").write_text("n = 4;", "utf-16")
    Path("five.json").write_text('{"n": 5}')
    data = ["--data", "sizes", "--data", "f*.json"]
    solver = ["--solver", "python-constraint", "--solutions", 99]
    cli_here("run", "--file", "queens.mzn", *data, *solver, "--out", "run")
    rows = results("run")
    assert "search annotation int_search is ignored" in rows["caveats"][0]
    assert (list(rows["id"]), list(rows["solutions"])) == (["queens/4", "queens/five"], [2, 10])
    assert rows["answer"][0].startswith(("q[0]=2 q[1]=4 q[2]=1", "q[0]=3 q[1]=1 q[2]=4"))
    assert compare.solve(files="queens.mzn", data="sizes").unique is False


MODELS = {
    "undefined": "var -1..1: y; var bool: b;constraint not (1 div y = 1) /\\ (b -> [4, 5][y] = 4);",
    "aliases": "var 1..3: a; var 1..3: b; var bool: p; constraint a = b /\\ p;",
    "locals": "var 1..3: a; constraint let { var 1..3: q } in q > a;",
    "sets": "var set of 1..3: s; var opt 1..2: o; constraint card(s) = 2;",
    "absent": "var opt bool: p; array[1..3] of var opt -1..1: o = [<>, _, 0];"
    "constraint p \\/ o[2] > 0;",
    "unprinted": "var 1..3: a; var 1..3: b; var int: c :: add_to_output = a * b;"
    "var 3..5: t = a + 2 * b;",
    "printed only": "var 1..3: a; var 1..2: b; int: c :: output_only :: add_to_output = fix(a);",
    "circuit": "array[3..6] of var 2..6: x; constraint circuit(x);",
    "subcircuit": "array[1..4] of var 1..4: x; constraint subcircuit(x);",
    "inverse": "array[1..2] of var 4..7: f; array[5..6] of var 0..2: g; constraint inverse(f, g);",
    "strict": "array[1..2] of var 0..2: s; array[1..2] of var -1..2: d;"
    "constraint disjunctive_strict(s, d);",
    "diffn": "array[1..2] of var 0..2: x; var 0..2: w;constraint diffn(x, [0, 0], [w, 2], [1, 1]);",
    "packing": "array[1..3] of var 1..4: b; constraint bin_packing_capa(array1d(2..3, [3, 4]), b, "
    "[1, 2, 3]);",
    "repeats": "array[1..3] of var 1..2: x; var 0..3: n; "
    "constraint global_cardinality(x, [1, 1], [n, n]);",
    "reified": "array[1..3] of var 0..2: x; constraint all_different(x) xor lex_less(x, [1, 1]);",
    "none": "var 1..3: a; constraint a > 3;",
}


@minizinc
@pytest.mark.slow
@pytest.mark.parametrize("name", MODELS)
def test_counts_agree_with_minizincs(name):
    model = read("m.mzn", f'include "globals.mzn"; {MODELS[name]}')
    words = ["minizinc", "-G", "std", "-a", "--output-mode", "json", "m.mzn"]
    said = subprocess.run(words, capture_output=True, text=True, check=True).stdout
    theirs = [json.loads(text) for text in said.split("----------")[:-1]]
    assert len(rules.brute_force(model)) == len(theirs)


@minizinc
@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (
            "enum C = {red, green}; enum P = {ida}; array[P, 0..1] of var C: x; var C: y;"
            "constraint x[ida, 0] < x[ida, 1] /\\ y = x[ida, 0]; % no end of line",
            "x[ida,0]=red x[ida,1]=green y=red",
        ),
        (
            "enum C = {red, green}; var set of C: s; var opt C: o; var opt -1..0: n;"
            "constraint card(s) = 1 /\\ green in s /\\ absent(o) /\\ deopt(n) = 0 /\\ occurs(n);",
            "s{red}=false s{green}=true o=<> n=0",
        ),
        (
            "var 1..2: a; var 1..2: b; var 1..2: max; var bool: h1; var 0..0: 'c\"d';"
            "constraint a = b /\\ max = a /\\ a * b > 1 /\\ h1;",
            "a=2 b=2 max=2 h1=true c_d=0",
        ),
        (
            'include "table.mzn"; include "count.mzn"; array[1..2] of var int: x; var int: n;'
            "constraint table(x, [| 7, 7 | 1, 2 |]) /\\ count(x, 7, n) /\\ n * x[1] > 0;",
            "x[1]=7 x[2]=7 n=2",
        ),
    ],
    ids=["enums", "sets and optional values", "aliases", "no declared bounds"],
)
def test_an_answer_is_in_the_models_words(text, answer):
    assert answers(read("m.mzn", text)) == {answer}


@minizinc
def test_a_model_is_the_same_problem_each_time_it_is_read():
    text = """array[1..20] of var bool: b; array[1..20] of var 0..3: x;
    constraint forall(i in 1..19)(b[i] -> x[i] < x[i + 1] /\\ [true, false, true][x[i]]);"""
    assert read("m.mzn", text) == read("m.mzn", text)


@minizinc
def test_warnings_are_passed_on_and_a_file_of_predicates_is_no_problem(capsys):
    Path("my models").mkdir()
    Path("my models/part.mzn").write_text("predicate big(var int: x) = x > 1;")
    text = 'include "part.mzn"; var 1..3: x;\nconstraint big(x) \\/ x = [1, 2][3];'
    Path("my models/m.mzn").write_text(text)
    assert [entry.id for entry in Reader(print).read("my models")] == ["m"]
    assert "m.mzn, line 2: MiniZinc warns: undefined result" in capsys.readouterr().out


@minizinc
@pytest.mark.parametrize(
    ("model", "data", "message"),
    [
        ("var 1..3: x;\nconstraint x > y;", "", "m.mzn, line 2: type error: undefined identifier"),
        ("int: n;", "", "line 1: .* --data FILE.dzn"),
        ("int: n;", "\n\nn = ;", "m.mzn: with d.dzn: its line 3: syntax error"),
        ('int: n;\nconstraint assert(n > 3, "small");', "n = 1;", "line 2: with d.dzn: .*small"),
        ("int: n;", "n = 3;\n\0", "with d.dzn: .* (NUL character|not a text file)"),
        ('\ninclude "none.mzn";', "", "m.mzn, line 2: include error"),
    ],
)
def test_minizincs_errors_are_passed_on(model, data, message):
    Path("d.dzn").write_text(data)
    with pytest.raises(BadInput, match=message):
        read("m.mzn", model, data=[Path("d.dzn")] if data else [])


@minizinc
@pytest.mark.slow
def test_compiling_is_under_limits(monkeypatch):
    monkeypatch.setattr(compiler, "MAX_SECONDS", 1)
    endless = "var bool: b; constraint forall(i, j in 1..1000000 where i + j < 0)(b);"
    original = problem("m.mzn", endless)
    with pytest.raises(Unsupported, match="longer than the limit of 1 s"):
        original.as_model()


def test_without_minizinc_the_message_says_how_to_get_it():
    Path("m.mzn").write_text(QUEENS)
    bare = {"env": os.environ | {"PATH": ""}, "code": 4}
    assert "apt install minizinc" in cli("sets", "show", "--file", "m.mzn", **bare).stderr
    assert "apt install minizinc" in cli("solve", EASY, "--solver", "minizinc", **bare).stderr


def test_data_needs_a_model_and_a_dzn_sudoku_needs_none():
    rows = " | ".join(", ".join(EASY[n : n + 9].replace(".", "0")) for n in range(0, 81, 9))
    assert str(problem("s.dzn", f"start = [| {rows} |];".replace(" | ", " |\n"))) == EASY
    with pytest.raises(BadInput, match=r"--data goes with .*\.mzn"):
        compare.load_puzzles(files="s.dzn", data="s.dzn")


def test_clauses():
    model = read("any.txt", "c two\np cnf 3 3\n1 -2\n 0 2 3 0\nc between\n-1 0\n%\n0\n")
    assert answers(model) == {"x1=0 x2=0 x3=1"}
    assert not answers(read("empty.cnf", "p cnf 1 1\n0\n"))


def test_the_fewest_colours():
    wheel = [(n, n % 5 + 1) for n in range(1, 6)] + [(6, n) for n in range(1, 6)]
    model = read("w.col", "p edge 7 10\n" + "".join(f"e {a} {b}\n" for a, b in wheel))
    assert min(rules.objective_values(model, rules.brute_force(model))) == 4
    assert not model.objective.maximize and not model.notes


def test_a_loop_does_not_make_a_graph_impossible_to_colour():
    model = read("loop.col", "p col 2 4\ne 1 2\ne 2 1\ne 2 2\ne 2 2\n")
    assert answers(model) == {"v1=0 v2=1"} and "to itself is ignored" in model.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p cnf 2 2\n1 2 0\n", "line 1: this line promises 2 clauses, and there are 1"),
        ("p cnf 2 1\n1 3 0\n", "line 2: '3' is no number from -2 to 2"),
        ("p wcnf 2 1 9\n9 1 0\n", "line 1: expected `p cnf"),
        ("p cnf 9999999999 1\n", "1 to 100,000 variables"),
        ("p edge 2 1\nn 1 5\n", "line 2: expected an edge"),
        ("p edge 3 3\ne 1 2\n", "promises 3 edges, and there are 1"),
    ],
)
def test_dimacs_that_is_refused(text, message):
    with pytest.raises(BadInput, match=message):
        read("bad.cnf", text)
