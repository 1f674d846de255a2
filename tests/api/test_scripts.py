"""Scripts as people write them, given to `--model`."""

from importlib.util import find_spec
from pathlib import Path

import pytest
from helpers import cli_here, results

from compare.errors import BadInput
from compare.readers.scripts import read_models

PAIRS = """\
import constraint, sys
def pairs(n=2):
    problem = constraint.Problem()
    problem.addVariables("ab", range(int(n)))
    problem.addConstraint(lambda a, b: a != b, "ab")
    return problem
"""


def write(code, name="m.py"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(PAIRS + code)


def problems(*specs, data=()):
    found = read_models(specs, print, data)
    return [entry.puzzle for entries in found.values() for entry in entries]


def sizes(*specs, data=()):
    """The `n` with which each problem was made."""
    return [len(problem.variables.variables["a"]) for problem in problems(*specs, data=data)]


def counts(*specs, repeat=1):
    models = [word for spec in specs for word in ("--model", spec)]
    flags = ["--solutions", 5000, "--repeat", repeat, "--jobs", 1, "--out", "run"]
    cli_here("run", *models, "--solver", "python-constraint", *flags)
    table = results("run")
    assert set(table["status"]) == {"solved"}, list(table["detail"])
    return list(table["solutions"])


@pytest.mark.parametrize(
    "code",
    [
        "if __name__ == '__main__': pairs(3).getSolution(); after(); pairs(4).getSolution()",
        "try: pairs(3).getSolution()\nfinally: after()",
        "while True:\n try: pairs(3).getSolution(); break\n except: after()",
        "import threading\nt = threading.Thread(target=pairs(3).getSolution)\n"
        "t.start(); t.join(); after()",
    ],
    ids=["main", "finally", "bare except", "thread"],
)
def test_nothing_runs_after_the_first_solve(code):
    write(f"def after(): open('after', 'w')\n{code}")
    assert sizes("m.py") == [3]
    assert not Path("after").exists()


def test_a_bare_except_does_not_keep_the_script_running_in_a_worker():
    write("while True:\n try: pairs(3).getSolution(); break\n except: open('after', 'w')")
    assert counts("m.py") == [6]
    assert not Path("after").exists()


def test_a_function_that_solves_and_returns_something_else_is_stopped():
    write("def main():\n found = pairs(3).getSolutions()\n open('after', 'w')\n return found")
    assert sizes("m.py:main") == [3]
    assert not Path("after").exists()


@pytest.mark.parametrize(
    "end",
    [
        "p = constraint.Problem(); p.addVariable('a', range(n)); return p",
        "return pairs(n)",
        "p = pairs(n); return p, n",
    ],
)
def test_a_function_may_solve_for_a_bound_and_then_return_a_model(end):
    write(f"def build():\n n = len(pairs(3).getSolutions())\n {end}")
    assert sizes("m.py:build") == [6]


def test_arguments_options_and_data():
    write(
        "import argparse\n"
        "def load(path, more=0): return pairs(int(open(path).read()) + more)\n"
        "if __name__ == '__main__':\n"
        " parser = argparse.ArgumentParser()\n"
        " parser.add_argument('--n'); parser.add_argument('--input')\n"
        " asked = parser.parse_args()\n"
        " pairs(asked.n or open(asked.input).read()).getSolution()"
    )
    Path("a.txt").write_text("5")
    Path("b c.txt").write_text("6")
    assert sizes("m.py --n 3", "m.py:n=4") == [3, 4]
    assert sizes("m.py --input={data}", "m.py:load:more=2", data=["*.txt"]) == [5, 6, 7, 8]


def test_a_script_given_as_a_file_points_to_model():
    write("pairs().getSolution()")
    assert "give --model m.py" in cli_here("run", "--file", "m.py", code=2).stderr


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("pairs(input())", "line 7: EOFError.*gets no standard input"),
        ("import os; os.kill(os.getpid(), 11)", "by a signal: Segmentation fault"),
        ("import no_such_package", "no_such_package.*file.py@.venv"),
        ("print('a warning', file=sys.stderr); sys.exit('give a size')", "anything. give a size"),
        ("from absl import app\napp.run(print, ['m.py', '--m'])", "Unknown command line flag 'm'"),
        ("try: constraint.Problem().getSolution()\nexcept: pairs().getSolution()", "no variables"),
        (
            "import multiprocessing\ndef solve(n): pairs(n).getSolution()\n"
            "multiprocessing.get_context('fork').Pool(2).map(solve, [2, 3])",
            "in a process that it has started, at m.py:8",
        ),
    ],
    ids=["input", "crash", "import", "exit", "absl", "refused model", "multiprocessing"],
)
def test_a_script_that_gives_no_model_gets_its_cause(code, cause):
    write(code)
    with pytest.raises(BadInput, match=cause):
        problems("m.py")


def test_a_wrong_solution_is_told_with_the_line_of_its_constraint():
    write("pairs().getSolution()")
    (problem,) = problems("m.py")
    right, wrong = problem.verify([(0, 1), (1, 1)])
    assert right is None
    assert "m.py:5: problem.addConstraint(lambda a, b: a != b" in wrong.reason


def test_draws_without_a_seed_are_the_same_in_each_run_of_a_script():
    write(
        "import random, numpy\n"
        "random.seed(None)\n"
        "draws = [random.random(), random.Random().random(), numpy.random.rand()]\n"
        "draws += [numpy.random.default_rng().random() for _ in 'ab']\n"
        "problem = constraint.Problem()\n"
        "problem.addVariable('a', [int(draw * 10**8) for draw in draws])\n"
        "problem.getSolution()"
    )
    assert counts("m.py", repeat=2) == [5, 5]


def test_each_run_of_a_script_imports_its_own_modules_anew():
    """One is called as our own package is."""
    for folder, module, n in [("a", "data", 3), ("b", "data", 4), ("c", "solvers", 5)]:
        write(f"problem = pairs({n})", f"{folder}/{module}.py")
        Path(folder, "m.py").write_text(
            f"from {module} import problem\n"
            "problem.addConstraint(lambda a, b: a < b, 'ab')\n"
            "problem.getSolution()"
        )
    assert counts("a/m.py", "b/m.py", "c/m.py", repeat=2) == [3, 3, 6, 6, 10, 10]


CPMPY = """\
import cpmpy as cp
def build():
    a, b, c, d = cp.intvar(0, 5, shape=4)
    model = cp.Model(cp.AllDifferent(a, b, c))
    model += (a + b > 6) | (a * b == 2)
    model += cp.Count([a, b, c], d) == 1
    model.add((c + d > 6) | (c * d == 2))
    model.maximize((a + b > 6) + d)
    return model
if __name__ == "__main__":
    build().solve()
"""


@pytest.mark.skipif(not find_spec("cpmpy"), reason="CPMpy is not installed")
@pytest.mark.parametrize("spec", ["m.py", "m.py:build"])
def test_cpmpy_constraints_have_the_lines_that_stated_them(spec):
    Path("m.py").write_text(CPMPY)
    (problem,) = problems(spec)
    lines = {}
    for place, constraint in enumerate(problem.proto.constraints):
        kind = constraint.WhichOneof("constraint")
        if line := problem.lines.of(place):
            lines.setdefault(kind, []).append(line.line)
    assert lines["all_diff"] == [4]
    assert lines["int_prod"] == lines["bool_or"] == [5, 7]
    assert set(lines["linear"]) == {5, 6, 7}
