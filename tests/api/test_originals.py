"""A solver that speaks a problem's language gets the original, and all are judged by it."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import constraint
import pytest
from helpers import EASY, HARD, ROOT, SHARED, cli, cli_here, public_data, results, write_puzzles

import compare
from compare.errors import BadInput
from compare.readers.cp_sat import original as cp_sat_original
from compare.readers.scripts import read_models
from solvers import Model, problem_of

pytestmark = pytest.mark.usefixtures("shared_references")

CASES = ROOT / "tests" / "cases"
SHOP = """\
from ortools.sat.python import cp_model

model = cp_model.CpModel()
starts = [model.new_int_var(0, 2**40, f"start{i}") for i in range(6)]
tasks = [model.new_fixed_size_interval_var(s, 3 + i, "") for i, s in enumerate(starts)]
model.add_no_overlap(tasks)
model.add_hint(starts[0], 4)
model.add_decision_strategy(starts, cp_model.CHOOSE_LOWEST_MIN, cp_model.SELECT_MIN_VALUE)
model.minimize(sum((0.5 + i % 3) * start for i, start in enumerate(starts)))
solver = cp_model.CpSolver()
solver.parameters.num_workers = 1
solver.parameters.max_time_in_seconds = 100
solver.parameters.linearization_level = 0
solver.parameters.search_branching = cp_model.FIXED_SEARCH
solver.solve(model)
print(solver.num_branches, solver.objective_value)
"""
BAG = """\
from ortools.sat.python import cp_model

model = cp_model.CpModel()
a, b = model.new_int_var(0, 9, "a"), model.new_int_var(0, 9, "b[1, 2]")
model.add(2 * a + 3 * b <= 17)
model.add(a != 7)
model.maximize(0.1 * a + 0.25 * b + 1)
"""
ALL_NINES = "def solve(variables, domains, constraints):\n    return dict.fromkeys(variables, 9)"
XCSP3 = """\
<instance format="XCSP3" type="CSP">
<variables><array id="x" size="[2][2]"> 1..3 </array></variables>
<constraints>
<allDifferent> x[0][] x[1][0] </allDifferent>
</constraints>
</instance>
"""


def rows_of(run, *columns):
    return run.results.set_index("solver")[list(columns)].T.to_dict("list")


def original_of(spec):
    ((entry,),) = read_models([spec], print).values()
    return entry.puzzle


def test_cpsat_searches_as_the_script_does_by_itself():
    Path("shop.py").write_text(SHOP)
    branches, optimum = subprocess.check_output([sys.executable, "shop.py"], text=True).split()
    run = compare.run(models="shop.py", solvers=["cpsat", "lp=cpsat:linearization_level=2", "mac"])
    rows = rows_of(run, "status", "given", "guesses", "objective")
    assert rows["cpsat"] == ["solved", "original", int(branches), float(optimum)]
    assert rows["mac"][:2] == ["unsupported", ""]
    caveats = rows_of(run, "caveats")
    assert "linearization_level=0" in caveats["cpsat"][0] and "max_time" not in caveats["cpsat"][0]
    assert "linearization" not in caveats["lp"][0] and "FIXED_SEARCH" in caveats["lp"][0]


def test_a_fractional_objective_is_the_same_on_the_translation_and_in_the_folder():
    Path("bag.py").write_text(BAG)
    run = compare.run(models="bag.py", out="run")
    assert rows_of(run, "status", "given", "objective", "bound", "fault") == {
        "cpsat": ["solved", "original", 2.35, 2.35, ""],
        "mac": ["solved", "translated", 2.35, 2.35, ""],
    }
    assert set(run.results["answer"]) == {'a=1 "b[1, 2]"=5'}
    (folder,) = Path("run/originals").glob("[!.]*")
    assert Path("run/puzzles.csv").read_text().count(f"originals/{folder.name}") == 1
    Path("bag.py").unlink()
    for again in ({"like": "run"}, {"files": str(folder)}, {"files": "run/puzzles.csv"}):
        rerun = compare.run(**again, solvers="cpsat")
        assert rows_of(rerun, "given", "objective")["cpsat"] == ["original", 2.35]
    (folder / "model.pb").write_bytes((folder / "model.pb").read_bytes().replace(b"a", b"c"))
    with pytest.raises(BadInput, match=r"line 2: damaged: .* have been changed"):
        compare.load_run("run")


def test_a_wrong_solution_is_told_its_line_and_the_command_shows_it_again():
    Path("bag.py").write_text(BAG)
    Path("nines.py").write_text(ALL_NINES)
    done = cli_here(
        "run", "--model", "bag.py", "--solver", "nines.py:solve", "--out", "run", code=1
    )
    (detail,) = results("run")["detail"]
    assert "bag.py:5: model.add(2 * a + 3 * b <= 17), is false with a=9" in detail
    page = Path("run/report.html").read_text()
    assert "bag.py:5" in page
    assert "wrong" in done.stdout
    (flags,) = re.findall(r'"compare run (--file \S*run/originals/[^"]+)"', page)
    cli_here("run", *shlex.split(flags), "--solver", "nines.py:solve", code=1)


@pytest.mark.parametrize("slip", ["a <= 0", "nothing"])
def test_a_slip_in_the_translation_blames_and_confirms_nobody(slip, monkeypatch):
    """One translation loses the optimum, and the other has lost the constraints."""
    translated = cp_sat_original.translated

    def mistranslated(*arguments):
        translation = translated(*arguments)
        model = translation.model
        constraints = [] if slip == "nothing" else [*model.trees, slip]
        model = Model(model.variables, constraints, maximize=model.objective.tree)
        return translation._replace(model=model)

    monkeypatch.setattr(cp_sat_original, "translated", mistranslated)
    Path("bag.py").write_text(BAG)
    run = compare.run(models="bag.py")
    rows = rows_of(run, "status", "fault", "detail")
    assert rows["cpsat"][:2] == ["solved", "unconfirmed"] and run.correct
    assert rows["mac"][0] == "error" and "two verifiers disagree" in rows["mac"][2]


def test_a_false_optimum_that_no_other_engine_can_take_is_refuted_without_presolve():
    script = (CASES / "budget-past-2-31.py").read_text()
    Path("wide.py").write_text(
        f"{script}\nmodel = build()\nmodel.new_int_var(0, 2**40, 'untranslatable')"
    )
    (row,) = compare.run(models="wide.py:model", solvers="cpsat").results.to_dict("records")
    assert (row["status"], row["fault"]) == ("wrong", "false optimum")
    assert "11 beats 8: cpsat:cp_model_presolve=false has" in row["detail"]


@pytest.mark.parametrize(
    ("spec", "optimum", "count"),
    [
        ("solves-inside-main.py", 25, 1),
        ("wide-cost.py:model", 700, 1),
        ("returns-solutions.py:solve", None, 3),
        ("wide-lambda.py:problem", None, 2040),
    ],
)
def test_scripts_as_people_write_them_get_their_own_results(spec, optimum, count):
    run = compare.run(models=f"{CASES}/{spec}", solutions=1 if optimum else 5000)
    answered = run.results[run.results["status"] != "unsupported"]
    assert "original" in set(answered["given"])
    for row in answered.itertuples():
        assert (row.status, row.objective, row.solutions) == ("solved", optimum, count)


def test_the_true_optimum_stands_beside_a_false_one():
    run = compare.run(models=f"{CASES}/budget-past-2-31.py:build")
    assert rows_of(run, "status", "objective") == {"cpsat": ["wrong", 8], "mac": ["solved", 11]}


def test_intervals_that_may_be_empty_do_not_make_the_translation_quadratic():
    shop = original_of(f"{CASES}/stretchy-shop.py:build")
    assert len(shop.as_model().trees) <= len(shop.proto.constraints) == 911
    script = (CASES / "stretchy-shop.py").read_text()
    Path("empty.py").write_text(script.replace("draw.randint(1, 99)", "0"))
    assert len(original_of("empty.py:build").as_model().trees) <= 911 + 10


def test_python_constraint_pays_for_the_users_functions_and_a_folder_runs_them_only_to_resume():
    Path("pair.py").write_text(
        "import os\nfrom constraint import Problem\n"
        "open('ran', 'a').write('x')\n"
        "def differ(a, b):\n    open(f'called-{os.getpid()}', 'w')\n    return a != b\n"
        "problem = Problem()\nproblem.addVariables('ab', ['red', 'blue'])\n"
        "problem.addConstraint(differ, 'ab')\nproblem.getSolutions()\n"
    )
    run = compare.run(models="pair.py", solvers="python-constraint", solutions=5, out="run")
    assert rows_of(run, "given", "solutions", "fault")["python-constraint"] == ["original", 2, ""]
    assert len(list(Path().glob("called-*"))) == 3  # the reader, the worker and the verifier
    Path("ran").unlink()
    compare.load_run("run").write_report()
    assert compare.run(like="run", out="like").results["given"].tolist() == ["translated"]
    with pytest.raises(BadInput, match="the original of 1 problem in one run and its translation"):
        compare.check("like", baseline="run")
    assert compare.run(files="run/puzzles.csv").results["given"].eq("translated").all()
    assert not Path("ran").exists()
    shutil.copytree("run", "other")
    extended = compare.run(extend="run", solvers="again=python-constraint")
    assert extended.results["given"].tolist() == ["original"] * 2
    Path("pair.py").write_text(Path("pair.py").read_text().replace("!=", "=="))
    with pytest.raises(BadInput, match=r"the script pair\.py has changed"):
        compare.run(extend="other", solvers="cpsat")


def test_a_problem_in_memory_is_an_original_too():
    problem = constraint.Problem()
    problem.addVariables("abc", range(4))
    problem.addConstraint(lambda a, b, c: a < b < c)
    run = compare.run(puzzles=[problem], solutions=9)
    assert rows_of(run, "given", "solutions", "fault") == {
        "python-constraint": ["original", 4, ""],
        "cpsat": ["translated", 4, ""],
        "mac": ["translated", 4, ""],
    }


def test_an_xcsp3_program_gets_the_file_and_a_fault_names_its_line():
    Path("a.xml").write_text(XCSP3)
    Path("say.sh").write_text(
        'cp "$1" got.xml; echo "s SATISFIABLE"\n'
        'echo "v <instantiation><list> x[][] </list><values> $2 </values></instantiation>"'
    )
    solvers = {"good": "xcsp3:sh say.sh {file} '1 2 3 *'", "bad": "xcsp3:sh say.sh {file} '2x3 *'"}
    run = compare.run(files="a.xml", solvers=solvers, jobs=1)
    rows = rows_of(run, "status", "given", "answer", "detail")
    assert rows["good"] == ["solved", "original", "x_0_0=1 x_0_1=2 x_1_0=3", ""]
    assert rows["bad"][0] == "wrong" and "from a.xml:4" in rows["bad"][3]
    assert Path("got.xml").read_text() == XCSP3
    (key,) = compare.load_puzzles(files="a.xml")["problem"]
    assert problem_of(key).constraints == ("all_different(x_0_0, x_0_1, x_1_0)",)


def test_a_subclass_that_states_the_problem_itself_gets_the_translation():
    Path("bag.py").write_text(BAG)
    Path("mine.py").write_text(
        "from solvers.cpsat import CpSat\nclass Mine(CpSat):\n"
        "    def build(self, model):\n        assert model.variables\n"
        "        return super().build(model)"
    )
    run = compare.run(models="bag.py", solvers={"mine": "mine.py:Mine"})
    assert rows_of(run, "given", "objective")["mine"] == ["translated", 2.35]


def test_a_cluster_gets_the_original():
    Path("bag.py").write_text(BAG)
    cli(
        "run",
        "--model",
        "bag.py",
        "--solver",
        "cpsat",
        "--cluster",
        "local",
        "--jobs",
        1,
        "--out",
        "run",
    )
    assert results("run")[["given", "objective"]].to_numpy().tolist() == [["original", 2.35]]


@public_data
def test_a_model_of_pyjobshop_is_searched_as_cp_sat_searches_it():
    file = SHARED / "problems/cpsat/mk01.pb"
    alone = [sys.executable, ROOT / "benchmarks/cp_sat_alone.py", file, "", "60"]
    _, branches, _ = json.loads(subprocess.check_output(alone))
    run = compare.run(files=file, solvers="cpsat", timeout=60)
    assert rows_of(run, "objective", "guesses")["cpsat"] == [40, branches]


def test_a_file_that_is_named_twice_is_read_once():
    write_puzzles(EASY, name="p.txt")
    Path("link.txt").symlink_to("p.txt")
    run = compare.run(files=["p.txt", "./p.txt", "link.txt"], solvers="dlx")
    assert len(run.results) == 1


def test_an_index_picks_among_the_puzzles_of_an_argument():
    assert str(compare.solve(f"{EASY}\n{HARD}", index=2).problem) == HARD
    with pytest.raises(BadInput, match="--index 3: the argument has 2 puzzles"):
        compare.solve(f"{EASY}\n{HARD}", index=3)


def test_an_adapter_that_runs_out_of_memory_off_the_clock_gets_a_row():
    Path("greedy.py").write_text(
        "from solvers.dlx import Dlx\nclass Greedy(Dlx):\n"
        "    def caveats(self, problem):\n        raise MemoryError"
    )
    run = compare.run(puzzles=[EASY], solvers="greedy.py:Greedy")
    assert run.results["status"].tolist() == ["memory"]


def test_the_older_name_for_cp_sats_workers_is_taken():
    run = compare.run(puzzles=[EASY], solvers="cpsat:num_search_workers=2")
    assert run.results["status"].tolist() == ["solved"]


def test_an_empty_exported_model_is_called_empty():
    Path("none.pb").touch()
    assert "none.pb: it is empty" in cli_here("solve", "none.pb", code=2).stderr


def test_a_run_that_tests_nothing_does_not_pass():
    done = cli_here("run", "--set", "classics", "--index", 1, "--solver", "dlx", code=4)
    assert "nothing was tested" in done.stderr
