"""The old side of a gate runs the old code, or the gate does not pass.

Times are made up. In each case the new version says that it takes 20 times as long.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from gates import commit, gate, git, solver_costing
from helpers import ROOT, cli, installs, needs
from versions import in_full

pytestmark = pytest.mark.usefixtures("few_blanks", "made_up_times", "shared_references")
OLD, NEW = solver_costing(1), solver_costing(20)
IMPORTS = "from mine import solve\n"
# A program has no counters, so it writes its cost to a log.
PROGRAM = """
import os, sys
log = open(os.environ["COSTS_LOG"], "a")
for line in sys.stdin:
    cells = [int(c) for c in line.strip().replace(".", "0")]
    counters = {}
    rows = solve([cells[n : n + 9] for n in range(0, 81, 9)], counters)
    print(counters["cost_ms"], os.getcwd(), file=log, flush=True)
    print("".join(str(digit % 10) for row in rows for digit in row), flush=True)
"""
SETUP = "from setuptools import setup\nsetup(name='mine', packages=['mine'], package_dir={})"
PIP = ".venv/bin/python -m pip install -q --no-build-isolation --no-index --no-deps --use-pep517"


def assert_withheld(outcome, file, why):
    assert (outcome.exit_code, outcome.verdict) == (2, "cannot tell"), str(outcome)
    assert outcome.speeds["verdict"].tolist() == ["cannot tell"]
    assert file in outcome.headline
    assert why in outcome.headline


@pytest.fixture
def costs_log(tmp_path_factory, monkeypatch):
    path = tmp_path_factory.mktemp("log") / "costs"
    monkeypatch.setenv("COSTS_LOG", str(path))
    return path


def assert_each_program_ran_its_own_code(outcome, costs_log):
    assert (outcome.exit_code, "cannot tell" in in_full(outcome)) == (0, False), str(outcome)
    old, new = sorted(set(costs_log.read_text().splitlines()))
    assert new == f"20 {Path.cwd()}"
    assert old.startswith("1 ") and old != f"1 {Path.cwd()}"


def environment():
    """In the work tree, as is usual."""
    subprocess.run([sys.executable, "-m", "venv", ".venv"], check=True)
    pip = [".venv/bin/python", "-m", "pip", "install", "-q", "setuptools>=70"]
    subprocess.run(pip, check=True)


@installs
def test_installed_packages(costs_log):
    environment()
    files = {"setup.py": SETUP.format({}), "mine/__init__.py": OLD, "bench/run.py": IMPORTS}
    commit("First", **files, **{"bench/main.py": IMPORTS + PROGRAM, ".gitignore": ".venv\nbuild"})
    Path("mine/__init__.py").write_text(NEW)

    # The second build replaces the first.
    build = f"{Path.cwd()}/{PIP} --force-reinstall ."
    shared = gate("bench/run.py:solve@.venv", build=build)
    assert_withheld(shared, "site-packages/mine/__init__.py", "the build of a later version")
    assert_withheld(gate("bench/run.py:solve@.venv"), "mine/__init__.py", "a copy of")

    # A flat layout is installed through a finder, and not through sys.path.
    subprocess.run(f"{PIP} -e .", shell=True, check=True)
    assert list(Path(".venv").glob("lib/*/site-packages/__editable__*finder.py"))
    outcome = gate("bench/run.py:solve@.venv")
    assert (outcome.exit_code, "cannot tell" in in_full(outcome)) == (3, False), str(outcome)
    outcome = gate(f"pipe:{Path.cwd()}/.venv/bin/python bench/main.py")
    assert_each_program_ran_its_own_code(outcome, costs_log)


@pytest.mark.parametrize("by", ["PYTHONPATH", "sys.path"])
@pytest.mark.slow
def test_an_absolute_path_to_the_code_is_redirected(by, monkeypatch, costs_log):
    source, first = str(Path("src").resolve()), ""
    if by == "PYTHONPATH":
        monkeypatch.setenv("PYTHONPATH", source)
    else:
        first = f"import sys; sys.path.insert(0, {source!r})\n"
    commit("First", **{"src/mine.py": OLD, "main.py": first + IMPORTS + PROGRAM})
    Path("src/mine.py").write_text(NEW)
    assert_each_program_ran_its_own_code(gate(f"pipe:{sys.executable} main.py"), costs_log)


def test_a_data_file_of_the_work_tree_withholds_the_pass_if_it_has_changed():
    names = [str(Path(name).resolve()) for name in ("unchanged.txt", "units.txt")]
    source = solver_costing(f"sum(int(open(name).read()) for name in {names})")
    commit("First", **{"mine.py": source, "unchanged.txt": "0", "units.txt": "1"})
    Path("units.txt").write_text("20")
    outcome = gate()
    assert_withheld(outcome, "units.txt", "of the work tree")
    assert "unchanged.txt" not in in_full(outcome)
    assert "units.txt, which is not its own" in (outcome.folder / "report.html").read_text()


@pytest.mark.slow
@needs("cc")
def test_an_ignored_compiled_module_withholds_the_pass():
    source = solver_costing("COST") + "try:\n    import _quick\n    COST = 1\n"
    source += "except ImportError:\n    COST = "
    commit("First", **{"mine.py": source + "1", ".gitignore": "*.so"})
    Path("mine.py").write_text(source + "20")
    Path("quick.c").write_text(
        '#include <Python.h>\nstatic PyModuleDef m = {PyModuleDef_HEAD_INIT, "_quick"};\n'
        "PyMODINIT_FUNC PyInit__quick(void) { return PyModule_Create(&m); }"
    )
    headers = f"-I{sysconfig.get_path('include')}"
    subprocess.run(["cc", "-shared", "-fPIC", headers, "-o", "_quick.so", "quick.c"], check=True)
    assert_withheld(gate(), "_quick.so", "git does not track")


@pytest.mark.slow
@needs("cc")
def test_a_script_that_runs_the_work_trees_program_withholds_the_pass():
    source = (ROOT / "examples/fewest.c").read_text()
    commit("First", **{"mine.c": source, "run.sh": f"exec {Path.cwd()}/mine"})
    Path("mine.c").write_text(source + "\nint another;")
    assert_withheld(gate("pipe:sh run.sh", build="cc -o mine mine.c"), "/mine,", "of the work tree")


@pytest.mark.slow
def test_a_new_module_that_is_not_yet_added_is_part_of_the_change():
    commit("First", **{"mine.py": OLD})
    Path("moved.py").write_text(OLD)
    Path("mine.py").write_text("from moved import solve")
    assert gate().headline.startswith("Passed")


# This is the command, with made-up times and short rounds.
WITH_MADE_UP_TIMES = f"""
import sys, pytest
sys.path.append({str(ROOT / "tests")!r})
from compare.cli import main
from gates import make_up_times
patch = pytest.MonkeyPatch()
make_up_times(patch)
patch.setattr("compare.api.rounds.ROUND_S", 0.02)
patch.setattr("compare.regression.long_rounds.ENOUGH_SOLVES", 20)
main()
"""


def compare_itself(*words, code):
    """The command, run from the copy of compare in the current folder."""
    variables = os.environ | {"PYTHONPATH": str(Path.cwd())}
    words = ["gate", "--file", "puzzles.txt", "--strict", "--threshold", 200, *words]
    program = [sys.executable, "-c", WITH_MADE_UP_TIMES]
    return cli(*words, "--budget", 10**6, code=code, program=program, env=variables).stdout


def copy_compare():
    for package in ("compare", "solvers"):
        shutil.rmtree(package, ignore_errors=True)
        shutil.copytree(ROOT / package, package, ignore=shutil.ignore_patterns("__pycache__"))


@pytest.mark.slow
def test_compares_own_solvers_come_from_the_commit_with_all_that_they_import():
    copy_compare()
    commit("First", **{"mine.py": ""})
    git("add", "compare", "solvers")
    commit("Second")
    with Path("solvers/contract.py").open("a") as file:  # which every worker imports at once
        file.write(
            "\n_plain = Answer.__init__\n"
            "def _costly(self, *arguments, **keywords):\n"
            "    _plain(self, *arguments, **keywords)\n"
            "    self.counters = {'cost_ms': 20}\n"
            "Answer.__init__ = _costly\n"
        )
    said = compare_itself(
        "--solver", "python-constraint", "--sample", 5, "--against", "HEAD", code=3
    )
    assert "cannot tell" not in said


@pytest.mark.slow
def test_the_released_compare_serves_as_the_old_side():
    archive = subprocess.run(
        ["git", "archive", "ead2153", "solvers"], cwd=ROOT, capture_output=True
    )
    if archive.returncode:
        pytest.skip("this copy of compare lacks its history")
    subprocess.run(["tar", "x"], input=archive.stdout, check=True)
    commit("First", **{"mine.py": ""})
    git("add", "solvers")
    commit("Released")
    copy_compare()
    git("add", "solvers")
    words = ["--solver", "python-constraint", "--sample", 5, "--against", "HEAD"]
    said = compare_itself(*words, "--threshold", 100, code=0)
    assert "Passed" in said and "not its own" not in said
