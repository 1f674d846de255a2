"""--known and --versus in real runs, on the job shops of the examples."""

import shutil
from pathlib import Path

import pytest
from helpers import ROOT, cli_here

import compare
from compare.errors import BadInput
from solvers import Model

CONFIG = """
models = ["jobshop.py:build"]
data = ["jobshop/*.txt"]
solvers = ["cpsat"]
known = "jobshop/known.csv"
versus = "cpsat"
jobs = 1
"""


def test_both_are_stored_with_the_run_and_survive_what_follows(shared_references):
    shutil.copytree(ROOT / "examples", "examples")
    Path("examples/shop.toml").write_text(CONFIG)
    said = cli_here("run", "--config", "examples/shop.toml", "--out", "run").stdout
    assert "The mean gap to the known optimum was 0% for cpsat." in said
    shutil.rmtree("examples/jobshop")

    results = Path("run/results.csv")
    results.write_text("".join(results.read_text().splitlines(keepends=True)[:-1]))
    assert compare.load_run("run").partial
    resumed = compare.run(resume="run")
    again = compare.run(like="run", out="again")
    extended = compare.run(extend="run", solvers={"other": "cpsat"})
    for run in (resumed, again, extended):
        assert set(run.results["objective"]) == {13, 21}
        assert (set(run.summary["gap_to"]), run.study.versus) == ({"known optimum"}, "cpsat")

    assert "against cpsat" in cli_here("report", "run").stdout
    assert "against other" in cli_here("report", "run", "--versus", "other").stdout
    assert "against the best" in cli_here("report", "run", "--versus", "").stdout
    assert compare.load_run("again", "run").study.versus == "cpsat (again)"
    assert compare.load_run("run", solvers="other").study.versus == ""


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"versus": "cpsta"}, "unknown label for --versus: 'cpsta'; did you mean 'cpsat'"),
        ({"known": "missing.csv"}, "--known missing.csv: No such file"),
        ({"known": ROOT / "examples/jobshop/known.csv"}, "no name matches a problem"),
    ],
)
def test_both_are_checked_before_the_run_starts(flags, message):
    model = Model({"x": "0..3"}, [], minimize="x")
    with pytest.raises(BadInput, match=message):
        compare.run(puzzles=[model], solvers="cpsat", out="run", **flags)
    assert not Path("run").exists()
