"""Reading a model or a grid's rules: mistakes, limits, and the way back to JSON."""

import json
from pathlib import Path
from random import Random

import pytest
from helpers import cli

from compare.puzzles.generating import variant_generator
from compare.puzzles.generating.random_models import random_model
from solvers import Model, problem_from_json, problem_of
from solvers.problems import checking, model
from solvers.problems.expression import Node

MISTAKES = {
    "9**9**9 == a": "can pass the limit",
    "a #= b + 1": "# starts a comment",
    "a == 1 #\\/ b == 1": "# starts a comment",
    "a + 1 # b": "# starts a comment",
    "circuit(a, b)": "circuit is written circuit([next])",
    "no_overlap([a, b], [1])": "equally long, and has 2 starts, 1 lengths",
    "all_different_except([a, b], [b])": "only integers as its values",
    "regular([a], [(0, 1)], 0, [1])": "rows have 2 values, for 3",
    "regular([a], [(0, ..., 1)], 0, [1])": "only a table after `in`",
    "[a, b][0][1] == 1": "is written [[rows]][row][column]",
    "[a, b] == 1": "a list in place of a number",
    "(a, b) in allowed": "a name from `tables`",
    "a << 99999999999": "the operator <<",
    "a / 2 == 1": "the operator / (use //)",
    "a = 1": "equality is ==",
    "a == z": "z is not a declared variable",
    "a == 1.5": "1.5 is not an integer",
    "alldifferent(a, b)": "did you mean all_different?",
    "__import__('os').mkdir('made')": "an attribute",
    "sum(x for x in [a, b]) == 1": "a comprehension",
    "count(a, b) == 1": "count is written count([a, b, c], v)",
    "(a, b) in [(1, 2), (3, 4, 5)]": "rows differ in length",
    "(a, b) in [(1, 2, 3)]": "rows have 3 values, for 2",
    "(a, b) in [1, 2]": "tuples on both sides",
    "a in [b]": "holds integers",
    "a[0] == 1": "only a list",
    "a == 1\0": "not a Python expression",
    "": "not a Python expression",
    "a == " + "9" * 30: "can pass the limit",
    "a == " + "9" * 5000: "can pass the limit",
    " * ".join(["a"] * 20) + " > 0": "can pass the limit",
    "abs(" * 110 + "a" + ")" * 110: "100 levels",
    "abs(" * 9000 + "a" + ")" * 9000: "100 levels",
    "-" * 100_000 + "a": "100 levels",
    " + ".join(["a"] * 2500): "use sum([...])",
    " + ".join(["a"] * 100_000): "use sum([...])",
    "max(" + "a," * 1_000_001 + ")": "the limit is 1,000,000",
}


@pytest.mark.parametrize("text", MISTAKES, ids=lambda text: ascii(text[:24]))
def test_a_mistake_names_the_constraint_and_the_cause(text):
    with pytest.raises(ValueError, match=r"^constraint 2, ") as caught:
        Model(dict.fromkeys("ab", "0..9"), ["a < b", text])
    assert MISTAKES[text] in str(caught.value)
    assert len(str(caught.value)) < 300
    assert not Path("made").exists()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"variables": {"a": "0..1000000000000"}}, "'a': its domain is past the limit"),
        ({"variables": {"a": range(10**30)}}, "past the limit"),
        ({"variables": {"a": [10**16]}}, "a value is past the limit"),
        ({"variables": {"a": "9..0"}}, "its domain is empty"),
        ({"variables": {"a": "0-9"}}, "a domain is a list of integers"),
        ({"variables": {"a": [0.5]}}, "a domain is a list of integers"),
        ({"variables": {"a": 3}}, "a domain is a list of integers"),
        ({"variables": {"x[0]": [1]}}, "a name is made of letters"),
        ({"variables": {"if": [1]}}, "belongs to the notation"),
        ({"variables": ["a"]}, "variables map one or more names"),
        ({"variables": {f"x{n}": [0] for n in range(100_001)}}, "past the limit of 100,000"),
        ({"constraints": "a < 1"}, "a list of texts"),
        ({"constraints": [["a", "<", 1]]}, "constraint 1 is"),
        ({"constraints": ["a"] * 500_001}, "past the limit of 500,000"),
        ({"objective": "a"}, 'an objective is "minimize" or'),
        ({"minimize": "a", "maximize": "a"}, "has both"),
        ({"minimize": ["a"]}, "minimize is a text"),
        ({"maximize": "z"}, "the objective, 'z': z is not a declared"),
        ({"helpers": ["z"]}, "the helper 'z' is not a declared"),
        ({"tables": [[1]]}, "tables map names to rows"),
        ({"tables": {"t": [0.5]}, "constraints": ["a in t"]}, "holds integers"),
        ({"tables": {"t": range(500_001)}, "constraints": ["a in t"]}, "the limit is 500,000"),
        ({"constraints": [Node("xor", ("a", "a"))]}, "there is no operator 'xor'"),
        ({"constraints": [True]}, "constraint 1 is True"),
        ({"constraint": []}, "not 'constraint'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_model_is_refused(data, cause):
    with pytest.raises(ValueError, match=cause):
        problem_from_json({"variables": {"a": "0..9"}, "constraints": []} | data)


def test_the_limits_on_parts_and_on_all_the_text(monkeypatch):
    monkeypatch.setattr(checking, "MAX_PARTS", 5)
    monkeypatch.setattr(model, "MAX_TEXT", 80)
    Model({"a": "0..9"}, [f"a in {list(range(20))}"])  # a table has a limit of its own
    for texts, cause in [(["max(a, a, a, a, a)"], "5 parts"), (["a < 1"] * 17, "80 characters")]:
        with pytest.raises(ValueError, match=cause):
            Model({"a": "0..9"}, texts)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"rules": ["antiknight"]}, "unknown rule 'antiknight'"),
        ({"thermos": []}, "unknown key 'thermos'"),
        ({"size": 10**9}, "from 2 to 100"),
        ({"size": 6, "rules": ["windoku"]}, "a size that is a square"),
        ({"regions": "aaaaabbbccccdddd"}, "region 'a' has 5 cells"),
        ({"cages": [{"cells": ["r5c1"], "value": 1}]}, "'r5c1' is not a cell"),
        ({"cages": [{"cells": ["r1c1"], "value": 1, "op": "-"}]}, "- needs two"),
        ({"cages": [{"cells": ["r1c1"], "sum": 1}]}, "a cage has cells, a value"),
        ({"less": [["r1c1"]]}, "a list of pairs"),
        ({"adjacent": [["r1c1", "r2c2"]]}, "share no edge"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_grid_is_refused(data, cause):
    with pytest.raises(ValueError, match=cause):
        problem_from_json({"size": 4} | data)


def test_a_problem_comes_back_from_its_json_and_its_key():
    rng = Random(0)
    grids = [variant_generator.proper(kind, 4, rng)[0] for kind in variant_generator.KINDS]
    table = f"(a, b) in {[(n, -n) for n in range(20)]}"
    shared = Model(dict.fromkeys("ab", "-9..9"), [table, f"not {table} or a < 5"])
    for problem in [*(g.problem() for g in grids), *(random_model(rng) for _ in range(30)), shared]:
        assert problem_from_json(json.loads(json.dumps(problem.as_json()))) == problem
        assert problem_of(problem.key) == problem


def test_the_command_line_names_the_file_and_exits_2():
    Path("huge.json").write_text('{"variables": {"a": "0..1000000000000"}, "constraints": []}')
    said = cli("solve", "huge.json", code=2).stderr
    assert "huge.json" in said and "past the limit" in said
