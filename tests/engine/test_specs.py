"""Reading `--solver`, `--config` and the arguments of `compare.run`. Nothing is run here."""

import functools
import threading
from pathlib import Path

import numpy as np
import pytest
from helpers import EASY, cli
from hypothesis import given
from hypothesis import strategies as st

import compare
from compare.api.config import overridden, read_config
from compare.api.running import config_keys
from compare.engine.specs import labelled, parse_spec, parse_specs
from compare.errors import BadInput


def labels(*texts):
    return [spec.label for spec in parse_specs(texts, print)]


def touch(*names):
    for name in map(Path, names):
        name.parent.mkdir(parents=True, exist_ok=True)
        name.touch()


@pytest.mark.parametrize(
    ("text", "label", "kind"),
    [
        ("cpsat:model=alldiff", "cpsat:model=alldiff", "adapter"),
        ("old=cpsat@9.12.4544:workers=2", "old", "adapter"),
        ("a=b=dlx", "a=b", "adapter"),
        ("=1+1=dlx", "=1+1", "adapter"),
        ("cmd:prog --level=dlx", "cmd:prog --level=dlx", "cmd"),
        ("c=pipe:prog --x=1", "c", "pipe"),
        ("mine=some/where.py:go", "mine", "function"),
        ("package.module:go", "package.module:go", "function"),
        ("m=mine.py:Class.go@.venv:depth=3", "m", "function"),
        ("mine.py:go:data=a=b.py:c", "mine.py:go:data=a=b.py:c", "function"),
        ("cmd:awk -v x={1,2} {file}", "cmd:awk -v x={1,2} {file}", "cmd"),
        ("ace=xcsp3:java -jar ACE.jar {file}", "ace", "xcsp3"),
    ],
)
def test_specs(text, label, kind):
    spec = parse_spec(text)
    assert (spec.label, spec.recipe.kind) == (label, kind)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["cpstat"], "did you mean 'cpsat'"),
        (["x=cpstat:model=alldiff"], "did you mean 'cpsat'"),
        (["tuples:max_sise=2"], "did you mean 'max_size'"),
        (["cpsat:model=aldiff"], "did you mean 'alldiff'"),
        (["cpsat:workers=many"], "whole number"),
        (["cpsat:workers"], "give a value"),
        (["tuples:max_size=0"], "from 1 up"),
        (["cpsat@--index-url=x"], "not a version"),
        (["mine.py"], "mine.py:solve"),
        (["mine.py"], "'cmd:python3 mine.py'"),
        (["nobody/*/sudoku.py:solve"], "no file matches"),
        (["tuples:max_size={2,0}"], "from 1 up"),
        (
            ["f.py:f:" + ",".join(f"{key}={{1,2,3}}" for key in "abcdefghijklmnopqrstuvwxyz")],
            "limit",
        ),
        ([7], "a solver is a name"),
        ([None], "a solver is a name"),
        ([["dlx"]], "a solver is a name"),
        ([functools.partial(print, threading.Lock())], "cannot be sent to a worker"),
        ([lambda rows: rows, lambda rows: None], "{label: solver"),
        (["cmd:"], "empty"),
        (["cmd:a 'b"], "quotation"),
        (["dlx", "dlx"], "LABEL=SPEC"),
    ],
)
def test_bad_specs(texts, message):
    with pytest.raises(BadInput, match=message):
        parse_specs(texts, print)


@given(
    st.text("ab.py:=@,{}[]*/ ", max_size=24).filter(
        lambda text: "/*" not in text and "/[" not in text
    )
)
def test_any_text_is_a_spec_that_reads_the_same_again_or_is_bad_input(text):
    for start in ("", "a.py:b", "tuples:"):
        try:
            specs = parse_specs([start + text], print)
        except BadInput:
            continue
        assert [labelled(spec.label, spec.text).recipe for spec in specs] == [
            s.recipe for s in specs
        ]


def test_a_sweep_is_every_combination():
    assert labels("cpsat:model={boolean, alldiff},workers=1,tuned={true,false}") == [
        f"cpsat:model={model},workers=1,tuned={tuned}"
        for model in ("boolean", "alldiff")
        for tuned in ("true", "false")
    ]
    assert labels("x=f.py:f:a=1,b={2,3}", "sat@{1.0,2.0}") == [
        "x:b=2",
        "x:b=3",
        "sat@1.0",
        "sat@2.0",
    ]
    assert parse_spec("f.py:f:a=[1,2],b=3").recipe.options == {"a": "[1,2]", "b": "3"}
    with pytest.raises(BadInput, match="2 solvers, where one"):
        parse_spec("tuples:max_size={2,3}")


def test_a_glob_labels_each_solver_by_the_part_that_varies(capsys):
    touch("hw/s1/sudoku.py", "hw/s2 (late)/sudoku.py", "hw/s3/Sudoku.py", "v1_a.py", "x[1].py")
    assert labels("hw/*/sudoku.py:solve") == ["s1", "s2 (late)"]
    assert "there is no sudoku.py in hw/s3/" in capsys.readouterr().out
    assert labels(f"{Path.cwd()}/hw/*/*.py:solve") == ["s1/sudoku", "s2 (late)/sudoku", "s3/Sudoku"]
    assert labels("one=./v1_*.py:solve:depth={1,2}") == ["one/a:depth=1", "one/a:depth=2"]
    specs = parse_specs(["v1_*.py:solve", "x[1].py:solve"], print)
    assert [(s.text, s.may_fail) for s in specs] == [
        ("v1_a.py:solve", True),
        ("x[1].py:solve", False),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"solver": "dlx"}, "did you mean 'solvers'"),
        ({"sets": 17}, "sets must be a name"),
        ({"files": [None]}, "files must be a name"),
        ({"sample": "3"}, "sample must be a whole number"),
        ({"sample": float("nan")}, "sample must be a whole number"),
        ({"sample": 2.5}, "sample must be a whole number"),
        ({"skip_bad": "false"}, "skip_bad must be true or false"),
        ({"resume": "run"}, "only --jobs and --cluster"),
        ({"jobs": 0}, "--jobs must be"),
        ({"timeout": "long"}, "timeout must be a number"),
        ({"level": 3}, "level must be a text"),
        ({"all": np.ones(2)}, "true or false"),
        ({"out": 3}, "out must be a path"),
        ({"config": 3}, "config must be a path"),
        ({"config": "nowhere.toml"}, "nowhere.toml: No such file"),
        ({"extend": "run", "solvers": "dlx", "timeout": 3}, "not puzzles, timeout"),
        ({"like": "run"}, "do not choose any"),
        ({"solvers": 3.5}, "a solver is a name"),
    ],
)
def test_misuse_is_bad_input(arguments, message):
    with pytest.raises(BadInput, match=message):
        compare.run(**{"puzzles": [EASY]} | arguments)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: compare.run("edge", [], "dlx", 3), "compare.run: too many positional"),
        (lambda: compare.run("edge", listener=print), "listener cannot be .*`Listener"),
        (lambda: compare.resume("run", jobs="all"), "jobs must be a whole number"),
        (lambda: compare.fuzz("dlx", secs=3), "did you mean 'seconds'"),
        (lambda: compare.fuzz("dlx", timeout="1"), "timeout must be a number"),
        (lambda: compare.fuzz("dlx", kinds=3), "kinds must be a name"),
        (lambda: compare.gate("edge", solver="dlx", old="mrv", build=3), "build must be a text"),
        (lambda: compare.check(None), "run must be a path"),
        (lambda: compare.check("run", pair=3), "a pair is two"),
        (lambda: compare.load_run(), "missing a required argument: 'folder'"),
        (lambda: compare.load_run("run", 3), "each of others must be a path"),
        (lambda: compare.load_puzzles(3), "sets must be a name"),
        (lambda: compare.solve(EASY, index="1"), "index must be a whole number"),
    ],
)
def test_so_is_misuse_of_any_other_function(call, message):
    with pytest.raises(BadInput, match=message):
        call()


def test_a_config_has_paths_from_its_own_folder_and_gives_way_to_flags():
    touch("paper/e.toml")
    text = 'files = "p.txt"\r\nout = "run"\nall = true\nseed = 3\ntimeout = 1\nsolvers = ["a.py:f"]'
    Path("paper/e.toml").write_text(text, "utf-8-sig")
    stored = read_config(Path("paper/e.toml"), config_keys())
    assert overridden(stored, {"sample": 2, "seed": 0}) == {
        "files": ["paper/p.txt"], "out": "paper/run", "sample": 2, "seed": 0, "timeout": 1.0,
        "solvers": ["a.py:f"],
    }  # fmt: skip


def test_the_solvers_of_a_config_are_in_its_folder_and_those_of_a_flag_are_not():
    touch("paper/s1.py", "paper/s2.py", "s3.py", "s4.py")
    Path("paper/e.toml").write_text('solvers = ["s*.py:f", "s*.py:f"]')
    with pytest.raises(BadInput, match="two solvers are called '1'"):
        compare.run(config="paper/e.toml")
    with pytest.raises(BadInput, match="two solvers are called '3'"):
        compare.run(config="paper/e.toml", solvers=["s*.py:f", "s*.py:f"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("timout = 3", "e.toml: unknown key 'timout'; did you mean 'timeout'"),
        ("seed = 1\nsets = graded", "e.toml: .*line 2"),
        ('repeat = "3"', "e.toml: repeat must be a whole number"),
    ],
)
def test_a_mistake_in_a_config_is_named(text, message):
    Path("e.toml").write_text(text)
    with pytest.raises(BadInput, match=message):
        compare.run(config="e.toml")


def test_help_groups_the_flags_and_the_list_of_solvers_says_what_each_takes():
    text = cli("run", "--help").stdout
    order = ["Which puzzles:", "--rules", "Which solvers:", "Each solve:", "--timeout", "--extend"]
    assert sorted(order, key=text.index) == order
    listed = compare.solvers()
    assert "Takes classic Sudoku." in listed["bitboard"]
    assert "Takes every kind of problem." in listed["tuples"]
    assert "plain Python" in listed["tuples"]
