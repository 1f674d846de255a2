"""The old side of a gate runs the old code, or the gate does not pass.

In each case the new version does 20 times the work.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from gates import commit, gate, git, solver_doing
from helpers import COMPARE, ROOT, cli, installs, needs

pytestmark = pytest.mark.usefixtures("few_blanks")
OLD, NEW = solver_doing(10), solver_doing(200)
IMPORTS = "from mine import solve\n"
PROGRAM = """
import sys
for line in sys.stdin:
    cells = [int(c) for c in line.strip().replace(".", "0")]
    rows = solve([cells[n : n + 9] for n in range(0, 81, 9)])
    print("".join(str(digit % 10) for row in rows for digit in row), flush=True)
"""
SETUP = "from setuptools import setup\nsetup(name='mine', packages=['mine'], package_dir={})"
PIP = ".venv/bin/python -m pip install -q --no-build-isolation --no-index --no-deps --use-pep517"


def assert_withheld(outcome, file, why):
    assert (outcome.exit_code, outcome.verdict) == (2, "cannot tell"), str(outcome)
    assert outcome.speeds["verdict"].tolist() == ["cannot tell"]
    assert file in outcome.headline
    assert why in outcome.headline


def environment():
    """In the work tree, as is usual."""
    subprocess.run([sys.executable, "-m", "venv", ".venv"], check=True)
    pip = [".venv/bin/python", "-m", "pip", "install", "-q", "setuptools>=70"]
    subprocess.run(pip, check=True)


@installs
def test_installed_packages():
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
    for solver in ("bench/run.py:solve@.venv", f"pipe:{Path.cwd()}/.venv/bin/python bench/main.py"):
        outcome = gate(solver)
        assert (outcome.exit_code, "cannot tell" in str(outcome)) == (3, False), str(outcome)


@pytest.mark.parametrize("by", ["PYTHONPATH", "sys.path"])
@pytest.mark.slow
def test_an_absolute_path_to_the_code_is_redirected(by, monkeypatch):
    source, first = str(Path("src").resolve()), ""
    if by == "PYTHONPATH":
        monkeypatch.setenv("PYTHONPATH", source)
    else:
        first = f"import sys; sys.path.insert(0, {source!r})\n"
    commit("First", **{"src/mine.py": OLD, "main.py": first + IMPORTS + PROGRAM})
    Path("src/mine.py").write_text(NEW)
    outcome = gate(f"pipe:{sys.executable} main.py")
    assert (outcome.exit_code, "cannot tell" in str(outcome)) == (3, False), str(outcome)


def test_a_data_file_of_the_work_tree_withholds_the_pass_if_it_has_changed():
    names = [str(Path(name).resolve()) for name in ("unchanged.txt", "units.txt")]
    source = solver_doing(f"sum(int(open(name).read()) for name in {names})")
    commit("First", **{"mine.py": source, "unchanged.txt": "0", "units.txt": "10"})
    Path("units.txt").write_text("200")
    outcome = gate()
    assert_withheld(outcome, "units.txt", "of the work tree")
    assert "unchanged.txt" not in str(outcome)
    assert "units.txt, which is not its own" in (outcome.folder / "report.html").read_text()


@pytest.mark.slow
@needs("cc")
def test_an_ignored_compiled_module_withholds_the_pass():
    fallback = "try:\n    import _quick\n    def work(units): pass\nexcept ImportError:\n    pass\n"
    commit("First", **{"mine.py": OLD + fallback, ".gitignore": "*.so"})
    Path("mine.py").write_text(NEW + fallback)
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


def compare_itself(*words, code):
    """The command, run from the copy of compare in the current folder."""
    variables = os.environ | {"PYTHONPATH": str(Path.cwd())}
    words = ["gate", "--file", "puzzles.txt", "--strict", "--threshold", 200, *words]
    return cli(*words, "--budget", 20, code=code, program=COMPARE, env=variables).stdout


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
            "Answer.__init__ = lambda *a, **k: sum(range(10**6)) and _plain(*a, **k)\n"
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
