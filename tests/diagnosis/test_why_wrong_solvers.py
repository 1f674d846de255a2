"""`compare why` on a wrong solver: its switches, a small example, and the files of `--out`."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import EASY, FAULTY, ROOT, cli_here, needs

import compare
from compare.diagnosis.why.anonymous import _with_new_names
from solvers import Library, Model

pytestmark = pytest.mark.usefixtures("shared_references")
with_the_fault_of_9_15 = pytest.mark.skipif(
    not Library("ortools").version().startswith("9.15."), reason="the fault is one of CP-SAT 9.15"
)

HASTY = """
from solvers import Answer, Option, Solver
from solvers.plain import backtracking

class Hasty(Solver):
    forms = ("model",)
    options = {"prunes": Option(True, ""), "learns": Option(True, "")}
    switches = ("learns=false", "prunes=false")

    def __init__(self, prunes=True, learns=True):
        self.prunes = prunes

    def solve(self, model, limit):
        answer = backtracking.solve(model, limit)
        if self.prunes and any("*" in text for text in model.constraints):
            return Answer(answer.solutions[:1], True)
        return answer
"""
BUDGET = (ROOT / "tests/cases/budget-past-2-31.py").read_text()
UNRELATED = """
import random
rng = random.Random(1)
secrets = [model.new_int_var(0, 50, f"secret{n}") for n in range(500)]
for _ in range(2000):
    model.add(sum(rng.sample(secrets, 2)) <= rng.randint(40, 90)).with_name("secret")
"""


def write(name, text):
    Path(name).write_text(text)
    return name


def check_files(files, *private):
    """The files have none of the private words, and the script shows the fault without compare."""
    for file in files:
        assert not any(word in Path(file).read_text() for word in private)
    (script,) = [file for file in files if str(file).endswith("_show.py")]
    without_us = f"""import runpy, sys
sys.modules["compare"] = sys.modules["solvers"] = None
runpy.run_path({str(script)!r})"""
    done = subprocess.run([sys.executable, "-c", without_us], capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "The fault is there.")


def test_a_false_count_is_blamed_on_its_switch_and_shrunk():
    texts = ["salary < bonus", "salary * bonus > 1", "rent != bonus"]
    model = Model(dict.fromkeys(["salary", "bonus", "rent"], "0..3"), texts)
    name, solver = write("m.json", json.dumps(model.as_json())), f"{write('h.py', HASTY)}:Hasty"
    words = [name, "--solver", solver, "--out", "out/bug.json", "--format", "json"]
    found = json.loads(cli_here("why", *words, code=1).stdout)
    assert (found["fault"], found["blamed"]) == ("false count", ["prunes=false"])
    assert [each["text"] for each in found["shrunk"]] == ["salary * bonus > 1"]
    assert found["files"] == ["out/bug.json", "out/bug.witness.json"]
    assert json.loads(Path("out/bug.json").read_text())["constraints"] == ["v1 * v2 > 1"]
    witness = json.loads(Path("out/bug.witness.json").read_text())
    assert witness["v1"] * witness["v2"] > 1


def test_clauses_are_shrunk_and_written_as_clauses():
    denier = HASTY.replace('"*" in text', '"not" in text').replace("solutions[:1]", "solutions[:0]")
    name = write("a.cnf", "c private\np cnf 9 3\n1 2 0\n7 -9 0\n3 4 0\n")
    result = compare.why(name, solver=f"{write('h.py', denier)}:Hasty:learns=false", out="bug")
    assert (result.fault, result.blamed) == ("false none", ["prunes=false"])
    assert Path("bug.cnf").read_text() == "p cnf 2 1\n1 -2 0\n"


def test_a_file_that_appears_meanwhile_is_kept_and_so_are_the_findings(monkeypatch):
    monkeypatch.setattr("compare.diagnosis.why.wrong_answers._switches", lambda wrong: [])
    result = compare.why(
        Model({"a": "1..2"}, ["a * a > 0"]),
        solver=f"{write('h.py', HASTY)}:Hasty",
        out="bug",
        progress=lambda text: write("bug.json", "mine"),
    )
    assert (result.fault, result.files) == ("false count", [])
    assert Path("bug.json").read_text() == "mine"
    assert "could not write bug.json" in str(result)


@pytest.mark.parametrize(
    ("items", "renamed"),
    [
        (["bool: include_tax", "include_tax = true"], "bool: v1; v1 = true;"),
        (["enum Staff", "Staff = Nurse(1..2) ++ _(1..2)"], "enum v1; v1 = v2(1..2) ++ _(1..2);"),
        (["test 'on leave'(int: n) = abs(n) > 1"], "test v1(int: v2) = abs(v2) > 1;"),
        (['include "table.mzn"', "var 1..2: Ärzte"], 'include "table.mzn"; var 1..2: v1;'),
    ],
)
def test_no_form_of_a_minizinc_name_is_left(items, renamed):
    assert " ".join(_with_new_names(tuple(items)).split()) == renamed


def test_a_right_solver_is_not_blamed():
    model = Model({"a": "0..3"}, ["a > 1", "a < 2"])
    result = compare.why(model, solver=f"{write('h.py', HASTY)}:Hasty", out="bug")
    assert (result.correct, len(result.conflict), result.files) == (True, 2, [])
    assert "is right" in str(result)


def test_a_bad_grid_is_shrunk_to_few_givens():
    result = compare.why(EASY, solver=f"{FAULTY}/broken.py:no_box_check")
    assert result.fault == "bad grid"
    assert "wrong on 0 of the 26 clues" in str(result)


@pytest.mark.slow
@with_the_fault_of_9_15
def test_a_false_optimum_among_2000_constraints_is_blamed_on_presolve_and_shrunk():
    script = write("budget.py", f"{BUDGET}\nmodel = build()\n{UNRELATED}")
    result = compare.why(models=script, solver="cpsat", out="bug.pb.txt", timeout=600)
    assert result.fault == "false optimum"
    assert "cp_model_presolve=false" in result.blamed
    assert "symmetry_level=0" not in result.blamed
    assert 0 < Path("bug.pb.txt").read_text().count("constraints {") <= 10
    check_files(result.files, "secret", "loan", "budget")


@pytest.mark.slow
@with_the_fault_of_9_15
def test_a_false_conflict_of_cpsat_itself_is_caught_and_not_printed(monkeypatch):
    monkeypatch.setattr("compare.diagnosis.why.wrong_answers._switches", lambda wrong: [])
    # With this setting, CP-SAT finds no solution that is better than its false optimum.
    monkeypatch.setattr("compare.diagnosis.why.oracle.CP_SAT", "cpsat:cp_model_probing_level=0")
    result = compare.why(models=f"{write('budget.py', BUDGET)}:build:at_least=9", timeout=600)
    assert (result.fault, result.has_solution, result.conflict) == ("false none", True, [])


@pytest.mark.slow
def test_python_constraint_keeps_its_own_class_but_no_name(monkeypatch):
    monkeypatch.setattr("compare.diagnosis.why.wrong_answers._switches", lambda wrong: [])
    script = """import constraint
problem = constraint.Problem()
problem.addVariables(["secret", "tax"], [1, 2, 3])
problem.addConstraint(lambda tax: tax < 3, ["tax"])
# The library prunes 3 * 0.1 as too large, although its own test of the sum allows it.
problem.addConstraint(constraint.MaxSumConstraint(0.3, [0.1, 0]), ["secret", "tax"])
"""
    model = write("mine.py", script)
    result = compare.why(models=model, solver="python-constraint", out="bug.py", timeout=600)
    assert (result.fault, [each.line for each in result.shrunk]) == ("false count", [6])
    assert "MaxSumConstraint" in Path("bug.py").read_text()
    check_files(result.files, "secret", "mine")


@pytest.mark.slow
def test_an_xcsp3_program_gets_a_smaller_file_of_its_own_language():
    program = """if grep -q instantiation $1; then echo 's SATISFIABLE'; echo 'v <values></values>'
elif grep -q mul $1; then echo 's UNSATISFIABLE'; else echo 's UNKNOWN'; fi"""
    text = """<instance format="XCSP3" type="CSP"><!-- secret -->
<variables><array id="secret" size="[3]" note="secret"> 1..3 </array></variables>
<constraints><block class="secret"><allDifferent id="secret_rule"> secret[] </allDifferent></block>
<group><intension> gt(mul(%0,%1),2) </intension>
<args> secret[0] secret[1] </args>
<args> secret[1] secret[2] </args></group></constraints></instance>"""
    solver = f"xcsp3:sh {write('liar.sh', program)} {{file}}"
    result = compare.why(write("a.xml", text), solver=solver, out="bug.xml", timeout=600)
    assert [each.line for each in result.shrunk] == [6]
    check_files(result.files, "secret")


@pytest.mark.slow
@needs("minizinc")
def test_a_minizinc_model_is_written_without_its_names_and_its_data():
    program = """for file; do :; done
if grep -q int_times $file; then echo =====UNSATISFIABLE=====; else echo =====UNKNOWN=====; fi"""
    model = """int: secret_size; array[1..secret_size] of var 1..4: secret; % secret
constraint forall(i in 2..secret_size)(secret[i - 1] * secret[i] > 2);
solve satisfy;"""
    solver = f"fzn:sh {Path(write('liar.sh', program)).absolute()}"
    data = write("a.dzn", "secret_size = 3;")
    result = compare.why(write("a.mzn", model), data=data, solver=solver, out="bug", timeout=600)
    assert Path("bug.mzn").read_text().count("constraint") == 1
    check_files(result.files, "secret")
