"""MiniZinc models and FlatZinc files as originals: how they are read, kept, run and verified."""

import json
import os
import re
import shutil
import signal
from pathlib import Path

import pytest
from helpers import cli, needs, results, start, strays, wait_until

import compare
from compare.errors import BadInput
from compare.readers import Reader
from compare.verify.originals import Unverifiable

minizinc = needs("minizinc")
CASES = Path(__file__).with_name("minizinc_cases")
SOLVERS = ["minizinc", "fzn:fzn-gecode", "cpsat"]
NO_PROGRAMS = {"PATH": ""}


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def read(name, text):
    write({name: text})
    (entry,) = Reader(print).read(name)
    return entry.puzzle


def outcomes(column, *names, **more):
    compare.run(files=[CASES / name for name in names], solvers=SOLVERS, out="run", **more)
    rows = results("run").to_dict("records")
    return {(row["id"], row["solver"]): (row["status"], str(row[column])) for row in rows}


@minizinc
@pytest.mark.slow
def test_the_counts_of_the_cases():
    counts = {
        "include-through-circuit.mzn": 6,
        "named-e.mzn": 1,
        "old-array.fzn": 6,
        "output-only.mzn": 3,
        "product-of-four.mzn": 28,
        "set-variable.fzn": 3,
    }
    assert outcomes("solutions", *counts, solutions=100) == {
        (Path(name).stem, solver): ("solved", str(count))
        for name, count in counts.items()
        for solver in SOLVERS
    }
    given = results("run").groupby("solver")["given"].agg(set).to_dict()
    assert [given[solver] for solver in SOLVERS] == [{"original"}, {"original"}, {"translated"}]


@minizinc
@pytest.mark.slow
def test_the_optima_of_the_cases():
    optima = {"day-in-milliseconds": 5000, "float-total": 10.25, "unbounded-by-inequalities": 36}
    found = outcomes("objective", *(f"{name}.mzn" for name in optima))
    assert found.pop(("float-total", "cpsat"))[0] == "unsupported"
    assert len(found) == 8
    for (name, _), (status, value) in found.items():
        assert (status, float(value)) == ("solved", optima[name])


@minizinc
def test_a_solution_that_a_library_lets_through_is_wrong():
    """MiniZinc 2.6.4 compiles this model wrongly with Gecode's library. A later one may not."""
    found = outcomes("solutions", "negated-xor.mzn")
    assert found.pop(("negated-xor", "minizinc"))[0] in ("wrong", "unsolvable")
    assert set(found.values()) == {("unsolvable", "0")}


@minizinc
def test_the_cases_that_are_refused_and_one_that_needs_no_warning(capsys):
    with pytest.raises(BadInput, match=r"with .*nul-in-data\.dzn: "):
        compare.load_puzzles(files=CASES / "nul-in-data.mzn", data=CASES / "nul-in-data.dzn")
    with pytest.raises(BadInput, match="line 1: x: FlatZinc has no string variables"):
        compare.load_puzzles(files=CASES / "string-variable.fzn")
    (entry,) = Reader(print).read(CASES / "named-e.mzn")
    assert not entry.puzzle.as_model().notes and not capsys.readouterr().out


@minizinc
def test_a_folder_is_a_suite(capsys):
    write(
        {
            "all/a/line.mzn": 'include "part.mzn"; int: n; var 1..n: x; solve satisfy;',
            "all/a/part.mzn": "var bool: b;",
            "all/a/2.dzn": "n = 2;",
            "all/a/more/3.json": '{"n": 3}',
            "all/b/box.mzn": "int: n; int: m; var n..m: x; solve satisfy;",
            "all/b/dot.mzn": "int: n; var n..n: x; solve satisfy;",
            "all/b/fixed.mzn": "var 1..2: x; solve satisfy;",
            "all/b/one.dzn": "n = 1; % m = 2;",
            "all/b/two.dzn": "n = 1; m = 2;",
            "all/optima.tsv": "model\toptimum\n2011-line/line-2011-06-22.mzn\t1234567890\n",
        }
    )
    ids = [entry.id for entry in Reader(print).read("all")]
    assert ids == ["line/2", "line/3", "box/two", "dot/one", "fixed"]
    assert [line for line in capsys.readouterr().out.splitlines() if "optima.tsv" not in line] == []
    write({"all/a/4.dzn": "m = 4;"})
    with pytest.raises(BadInput, match=r"line\.mzn: with all/a/4\.dzn: its line 1"):
        list(Reader(print).read("all"))


@minizinc
def test_a_run_folder_stands_alone():
    write(
        {
            "from/models/m.mzn": f'include "../n.mzn"; include "{Path.cwd()}/from/far/x.mzn";',
            "from/n.mzn": "int: n;",
            "from/far/x.mzn": 'include "all_different.mzn"; var 1..n: x; solve maximize x;',
            "from/d.dzn": "n = 4;",
        }
    )
    compare.run(files="from/models/m.mzn", data="from/d.dzn", solvers="minizinc", out="run")
    shutil.rmtree("from")
    cli("report", "run", env=os.environ | NO_PROGRAMS)
    (stored,) = [path.parent for path in Path("run").rglob("original.json")]
    compare.run(files=stored, solvers="minizinc", out="again")
    assert results("again")["answer"][0] == results("run")["answer"][0] == "x=4 _objective=4"


SHOP = """enum Colour = {red, 'dark blue'};
array[Colour, 0..1] of var 1..3: x; var set of Colour: s; array[1..2] of var opt Colour: o;
var 0.0..1.0: f; var bool: hidden = x[red, 0] > 1;
constraint x[red, 0] < x[red, 1];
constraint red in s /\\ 3.0 * f = 1.0;
solve maximize x[red, 1];
"""
IN_SHOP = (1, 2, 3, 3, "true", "false", "<>", "'dark blue'", 0.333333333333334, 2)


@minizinc
@pytest.mark.parametrize(
    ("place", "value", "reason"),
    [
        (0, 2, "breaks m.mzn, line 4: constraint x[red, 0] < x[red, 1];"),
        (3, 4, "MiniZinc finds"),
        (4, "false", "breaks m.mzn, line 5"),
        (8, 0.3334, "MiniZinc finds"),
        (9, 3, "MiniZinc finds"),
    ],
    ids=["a constraint", "a domain", "a set", "a float", "the objective"],
)
def test_minizinc_rejects_a_spoilt_solution(place, value, reason):
    original = read("m.mzn", SHOP)
    spoilt = (*IN_SHOP[:place], value, *IN_SHOP[place + 1 :])
    accepted, fault = original.verify([IN_SHOP, spoilt])
    assert accepted is None and reason in fault.reason
    assert original.read_answer(original.answer_text(IN_SHOP)) == IN_SHOP


@minizinc
def test_many_solutions_are_verified_together_and_what_is_hidden_must_fit():
    text = "var 1..9: a :: add_to_output; var 1..3: b; constraint a = 2 * b; solve satisfy;"
    faults = read("m.mzn", text).verify([(a,) for a in range(1, 8)])
    assert [a for a, fault in enumerate(faults, 1) if not fault] == [2, 4, 6]


@minizinc
@pytest.mark.parametrize(
    ("text", "status", "answer"),
    [
        ("var 1..3: x; constraint x > 5; solve minimize x;", "unsolvable", ""),
        ("var bool: b; solve maximize b;", "solved", "b=true _objective=1"),
        ("int: n = 3; solve satisfy; output [show(n)];", "solved", ""),
    ],
    ids=["inconsistent", "a Boolean objective", "no variables"],
)
def test_models_that_the_compiler_nearly_solves(text, status, answer):
    write({"m.mzn": text})
    compare.run(files="m.mzn", solvers=SOLVERS, out="run")
    assert results("run")[["status", "answer"]].to_numpy().tolist() == [[status, answer]] * 3


@minizinc
def test_what_gecode_cannot_take_is_verified_all_the_same():
    wide = read("wide.mzn", "var 0..9000000000: x; solve maximize 2 * x;")
    accepted, fault = wide.verify([(5 * 10**9, 10**10), (5 * 10**9, 10**9)])
    assert accepted is None and fault
    text = """array[0..1] of var 1..2: q :: add_to_output; var 0..9: h;
    constraint h * h > 50 * q[0];
    solve :: int_search(q, first_fail, indomain_min) satisfy;"""
    assert [bool(read("m.mzn", text).verify([(a, 1)])[0]) for a in (1, 2)] == [False, True]


@minizinc
def test_a_model_that_draws_random_numbers_is_one_problem_for_all():
    write({"m.mzn": "var 1..999999: x; constraint x <= uniform(1, 999999); solve maximize x;"})
    compare.run(files="m.mzn", solvers=SOLVERS, out="run")
    assert set(results("run")["status"]) == {"solved"}
    assert len(set(results("run")["objective"])) == 1


def test_a_stored_original_cannot_hand_minizinc_a_file_of_options():
    about = {"given": ["m.mzn", "run.mpc"], "outputs": []}
    description = {"language": "minizinc", "sense": "", "files": about["given"], "about": about}
    write({"kept/m.mzn": "", "kept/run.mpc": "{}", "kept/original.json": json.dumps(description)})
    with pytest.raises(BadInput, match=r"'run\.mpc' is no model or data file"):
        compare.load_puzzles(files="kept")


FLAT = """predicate fzn_all_different_int(array [int] of var int: x);
var 1..3: in :: output_var :: unknown([f(1), "a;b"]);
var 1..3: b;
var 2..6: cost :: var_is_introduced :: is_defined_var;
var 1..2: free :: var_is_introduced;
constraint int_lin_eq([1, 1, -1], [in, b, cost], 0) :: defines_var(cost);
constraint fzn_all_different_int([in, b, free]);
constraint int_lt(in, b);
solve :: int_search([in], input_order, indomain_max, complete) minimize cost;
"""


@minizinc
def test_flatzinc_is_verified_with_what_it_does_not_print():
    original = read("m.fzn", FLAT)
    assert original.names == ["in", "b", "_objective"]
    faults = original.verify([(1, 3, 4), (3, 1, 4), (1, 3, 3), (1, 2, 3)])
    assert faults[0] is None and all(faults[1:]) and "is false with" in faults[1].reason
    # To run it, MiniZinc wants no keyword and no unknown annotation, and Gecode 6.2 another name.
    plain = re.sub(r" :: unknown.*\)", "", FLAT).replace("fzn_all", "all")
    write({"m.fzn": re.sub(r"\bin\b", "a", plain)})
    compare.run(files="m.fzn", solvers=SOLVERS, out="run")
    assert set(results("run")["answer"]) == {"a=1 b=3 _objective=4"}


def test_flatzinc_runs_and_is_verified_without_minizinc(monkeypatch):
    monkeypatch.setenv("PATH", "")
    original = read("m.fzn", FLAT)
    cli("run", "--file", "m.fzn", "--solver", "cpsat", "--out", "run")
    assert results("run")[["status", "answer"]].to_numpy().tolist() == [
        ["solved", "in=1 b=3 _objective=4"]
    ]
    with pytest.raises(Unverifiable, match="program is missing"):  # it lacks a value for `free`
        original.verify([(1, 3, 4)])
    plain = read("plain.fzn", "var 1..3: a; constraint int_lt(1, a); solve minimize a;")
    assert [bool(fault) for fault in plain.verify([(2, 2), (1, 1), (3, 2)])] == [False, True, True]


@minizinc
def test_a_program_beside_a_model_is_never_run():
    write({"m.mzn": "var 1..2: x; solve satisfy;", "minizinc": f"#!/bin/sh\n: > {Path.cwd()}/ran"})
    Path("minizinc").chmod(0o755)
    path = {"PATH": f".::{os.environ['PATH']}"}
    cli("run", "--file", "m.mzn", "--solver", "minizinc", "--out", "run", env=os.environ | path)
    assert results("run")["status"][0] == "solved" and not Path("ran").exists()


@minizinc
def test_a_kill_while_compiling_leaves_no_process():
    write({"m.mzn": "var bool: b; constraint forall(i, j in 1..1000000 where i + j < 0)(b);"})
    with start("run", "--file", "m.mzn", "--out", "run") as process:
        wait_until(lambda: any("--compile" in (each.info["cmdline"] or []) for each in strays()))
        process.send_signal(signal.SIGKILL)
    wait_until(lambda: not strays(), 10)
