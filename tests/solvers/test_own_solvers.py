"""Bring your own solver: code in files and in memory, adapters and other versions."""

import functools
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import EASY, FAULTY, MEDIUM, ROOT, cli, installs, results, write_puzzles

import compare
from compare.errors import BadInput, CannotRun
from compare.verify import rules
from solvers import Answer, Model, Solver, sources

CLASH = "33" + EASY[2:]
ADAPTER = ROOT / "examples/adapter/depth_first.py"


def write(files):
    shutil.copy(FAULTY / "sound.py", ".")
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def statuses(run):
    rows = run.results.sort_values("index")
    return {label: list(rows["status"][rows["solver"] == label]) for label in set(rows["solver"])}


def records(folder):
    return {s["label"]: s for s in json.loads(Path(folder, "run.json").read_text())["solvers"]}


def test_code_in_files_and_modules_runs_with_no_wrapper():
    write(
        {
            "own/solvers.py": "import sound\nprint('loading')\nsolve = sound.solve\n"
            "if __name__ == '__main__': raise SystemExit(9)",
            "own/sound.py": (FAULTY / "sound.py").read_text(),
            "pack/__init__.py": "",
            "pack/helper.py": "from sound import solve",
            "pack/inner.py": "from .helper import solve",
            "style.py": "import sound, sys\nclass S:\n"
            "    def __init__(self, depth=0): assert depth == 3\n"
            "    def go(self, rows, name='0'): return name == '7' and sound.solve(rows)\n"
            "    @staticmethod\n    def static(rows): return sound.solve(rows)\n"
            "def where(rows): return sys.prefix.endswith('env-of-mine') and sound.solve(rows)",
        }
    )
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "env-of-mine"], check=True)
    solvers = ["own/solvers.py:solve", "pack.inner:solve", "pack/inner.py:solve"]
    solvers += ["style.py:S.go:depth=3,name=7", "style.py:S.static", "style.py:where@env-of-mine"]
    solvers += [f"{ADAPTER}:DepthFirst:descending=true", f"{ROOT}/examples/backtracking.py:solve"]
    run = compare.run([], write_puzzles(EASY, CLASH), solvers, jobs=1, timeout=60)
    assert statuses(run) == {solver: ["solved", "unsolvable"] for solver in solvers}
    with pytest.raises(BadInput, match="no such Python"):
        compare.run([], "puzzles.txt", "style.py:where@nowhere")


def test_a_users_solvers_py_in_the_current_folder_does_not_disturb():
    write(
        {
            "solvers.py": "import sound\ndef solve(rows, problem): return sound.solve(rows)",
            "pack/inner.py": "from solvers import solve",
        }
    )
    specs = ["solvers.py:solve", "solvers:solve", "pack.inner:solve"]
    flags = [f"--solver={spec}" for spec in specs]
    cli("run", "--file", write_puzzles(EASY), *flags, "--jobs", 1, "--out", "run")
    assert results("run")["status"].tolist() == ["solved"] * 3


WILL_NOT_LOAD = {
    "def solve(:": "SyntaxError",
    "import nowhere": "No module named 'nowhere' (mine.py:1",
    "import sys; sys.exit(1)": "SystemExit",
    "import os; os.abort()": "SIGABRT",
    "def other(rows): pass": "has no function solve; it has other",
    "def solve(rows, r, c): pass": "must take one argument",
    "class solve:\n    def solve_it(self): pass": "as in solve.solve_it",
    "import sys\nline = sys.stdin.read()\nline[80]": "--solver 'cmd:python3 ",
    "import sys\nline = sys.argv[1]": "mine.py {puzzle}'",
}


def test_code_that_will_not_load_stops_a_run_but_is_a_result_in_a_class():
    write({f"{n}/mine.py": source for n, source in enumerate(WILL_NOT_LOAD)})
    with pytest.raises(CannotRun, match="No module named 'nowhere'"):
        compare.run([], write_puzzles(EASY), "1/mine.py:solve", out="run")
    assert not Path("run").exists()
    rows = compare.run([], "puzzles.txt", "*/mine.py:solve", jobs=1).results.set_index("solver")
    for n, reason in enumerate(WILL_NOT_LOAD.values()):
        assert rows["status"][str(n)] == "error"
        assert reason in rows["detail"][str(n)]


@pytest.mark.parametrize(
    ("solver", "message"),
    [
        ("sound.py:solve:depth=3", "solve has no option depth"),
        ("sound.py:solve:takes=table", "takes is one of rows"),
        (f"{ADAPTER}:DepthFirst:descending=maybe", "true or false"),
        ("cpsat:linearisation_level=1", "id you mean 'linearization_level'"),
    ],
)
def test_an_option_that_only_the_worker_can_check_is_bad_input(solver, message):
    write({})
    with pytest.raises(BadInput, match=message):
        compare.run([], write_puzzles(EASY), solver)


@pytest.mark.slow
def test_objects_run_here_and_on_a_cluster_and_only_resume_unpickles_them(monkeypatch):
    source = (
        "def solve(rows):\n    import deeper\n    return deeper.solve(rows)\n"
        "class Board:\n    def __init__(self, rows): self.rows = rows\n"
        "    def finish(self): return solve(self.rows)"
    )
    write({"lib/beside.py": source})
    shutil.copy("sound.py", "lib/deeper.py")
    monkeypatch.syspath_prepend("lib")
    monkeypatch.delitem(sys.modules, "beside", raising=False)
    from beside import Board, solve

    trace = str(Path("unpickled").absolute())

    class Tripwire:
        def __reduce__(self):
            return open, (trace, "w")

    def dlx(rows, tripwire):  # named like one of ours
        return solve(rows)

    class Idle(Solver):
        def solve(self, puzzle, limit):
            return Answer([], False)

    solvers = [functools.partial(dlx, tripwire=Tripwire()), Idle, solve, Board.finish]
    expected = {name: ["solved"] * 2 for name in ("dlx", "solve", "finish")} | {
        "Idle": ["stuck"] * 2
    }
    run = compare.run(puzzles=[EASY, MEDIUM], solvers=solvers, out="run", jobs=1, cluster="local")
    assert statuses(run) == expected

    Path(trace).unlink()
    compare.load_run("run").write_report()
    compare.check("run")
    assert set(compare.run(like=run, solvers="sound.py:solve").results["solver"]) == {
        "sound.py:solve"
    }
    assert not Path(trace).exists()
    Path("run/results.csv").write_text("")
    assert statuses(compare.resume("run")) == expected
    assert Path(trace).exists()

    with pytest.raises(BadInput, match="must take one argument"):
        compare.run(puzzles=[EASY], solvers=dlx, out="never")
    assert not Path("never").exists()


def test_a_digest_covers_what_is_imported_and_not_the_version_of_compare():
    write(
        {
            "a.py": "import os, b as x  # import never\ndef f():\n from p import (\n c,\n e as y)",
            "b.py": "if True: from p.d import name",
            **dict.fromkeys(["never.py", "p/__init__.py", "p/c.py", "p/e.py", "p/f.py"], ""),
            "p/d.py": "from . import f",
        }
    )
    files = sources.with_imports(Path("a.py"), [Path()])
    assert sorted(file.stem for file in files) == ["__init__", *"abcdef"]

    from solvers import elimination

    names = {str(file.relative_to(sources.OURS)) for file in sources.files_of(elimination)}
    assert {"elimination.py", "compiled/elimination.py", "compiled/singles.py"} <= names
    assert not names & {"__init__.py", "cpsat.py"}


@pytest.mark.slow
def test_every_solver_in_one_run_and_none_of_their_libraries_in_the_main_process():
    """Puzzles of three sizes that any of them answers at once, with one, two and no solutions."""
    large = compare.load_puzzles("16x16", sample=1)["solution"][0]
    puzzles = [EASY, "1234341221..43..", "12..34..21..43..", CLASH, "." * 16 + large[16:]]
    script = f"""
import compare, sys
compare.run([], {write_puzzles(*puzzles)!r}, "all", solutions=2, timeout=60, jobs=1, out="run")
print(list(sys.modules.keys() & {{"ortools", "constraint", "highspy", "z3", "numba"}}))
"""
    assert cli(program=[sys.executable, "-c", script]).stdout == "[]\n"
    found = statuses(compare.load_run("run"))
    assert {"mip", "cpsat", "smt", "sat"} <= found.keys()
    expected = ["solved", "solved", "solved", "unsolvable", "solved"]
    assert found.pop("bitboard") == ["solved", *["unsupported"] * 2, "unsolvable", "unsupported"]
    assert not {"wrong", "error", "timeout"} & set(found.pop("tuples"))
    assert found == dict.fromkeys(found, expected)


@pytest.mark.slow
def test_the_example_adapter_installs_and_passes_the_importable_suite(monkeypatch):
    shutil.copytree(ROOT / "examples/adapter", "package")
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "-q", "--target", "site", "./package"], check=True)
    monkeypatch.setenv("PYTHONPATH", str(Path("site").absolute()))
    assert "depth-first (depth-first 1.0)" in cli("solvers").stdout
    suite = [sys.executable, "-m", "pytest", "-q", "package/test_depth_first.py"]
    assert " passed" in cli(program=suite).stdout


@installs
def test_two_versions_of_a_library_in_one_run():
    solvers = ["--solver", "python-constraint@1.4.0", "--solver", "python-constraint"]
    first = cli("run", "--set", "graded", "--sample", 3, *solvers, "--out", "run")
    assert results("run")["status"].tolist() == ["solved"] * 6
    old, new = (
        s["loaded"]["version"] for s in json.loads(Path("run/run.json").read_text())["solvers"]
    )
    assert (old, new[:20]) == ("python-constraint 1.4.0", "python-constraint2 2")
    assert "installing" in first.stderr
    # That version loses solutions of a sum with a negative term, if it is stated as a sum.
    model = Model(dict.fromkeys("abc", "-2..2"), ["a + b - 2 * c == 0", "a + b + c <= 1"])
    file = write_puzzles(json.dumps(model.as_json()))
    again = cli("run", "--file", file, "--solutions", 99, *solvers, "--out", "count")
    assert "installing" not in again.stderr
    assert results("count")["solutions"].tolist() == [len(rules.brute_force(model))] * 2
    assert "could not install" in cli("solve", EASY, "--solver", "sat@0.0.0.1", code=4).stderr
