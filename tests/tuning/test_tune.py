"""`compare tune` with real workers."""

import json
import signal
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import pytest
from helpers import FAULTY, cli_here, results, rows_on_disk, start, strays, wait_until

import compare
from compare.engine.lane import Setup
from compare.engine.settings import Settings
from compare.engine.specs import parse_spec
from compare.readers.entry import Entry
from compare.tuning.lane import TrialJob, TuningLane
from solvers import Model

SOLVER = f"{FAULTY / 'tunable.py'}:solve"


def problems(count=10):
    models = [
        {"id": f"is {n}", "variables": {"x": "0..99"}, "constraints": [f"x == {n}"]}
        for n in range(count)
    ]
    Path("problems.jsonl").write_text("".join(json.dumps(model) + "\n" for model in models))
    return ["--file", "problems.jsonl", "--jobs", 1, "--out", "tuned"]


def test_a_function_is_tuned_and_its_folder_opens():
    space = "style={denies,miscounts,hangs,crashes},pause={0}"
    done = cli_here("tune", *problems(), "--solver", SOLVER, "--space", space, "--format", "json")
    advice = json.loads(done.stdout)
    assert (advice["spec"], len(advice["held_out"])) == (f"{SOLVER}:pause=0", 5)
    assert 1 < advice["gain_low"] <= advice["gain"] <= advice["gain_high"]
    rejected = {each["spec"].partition("solve:")[2]: each for each in advice["rejected"]}
    assert {options: each["status"] for options, each in rejected.items()} == {
        "style=denies": "wrong",
        "style=miscounts": "wrong",
        "style=crashes": "error",
    }
    assert rejected["style=denies"]["detail"].startswith("false none")

    rows = results("tuned")
    held_out = rows["repeat"] % 2 == 0
    assert set(rows["id"][held_out]) == set(advice["held_out"])
    assert set(rows["id"][~held_out]).isdisjoint(advice["held_out"])
    assert set(rows["status"][rows["counters"] == "cut_off=1"]) == {"timeout"}
    assert not rows["detail"].str.contains("had the problem before").any()

    text = cli_here("report", "tuned").stdout
    assert "Set pause=0." in text and "2 gave wrong answers" in " ".join(text.split())
    assert "The winner against the given spec" in Path("tuned/report.html").read_text()
    loaded = compare.load_run("tuned")
    assert loaded.as_json() == advice and len(loaded.results) == len(rows)
    assert loaded.gain == advice["gain"] and len(loaded.figures) == 2
    assert "false none" in cli_here("check", "tuned", code=1).stdout
    assert "compare tune --resume" in cli_here("run", "--resume", "tuned", code=2).stderr
    assert "holds a tuning" in cli_here("run", "--like", "tuned", code=2).stderr
    assert "Set pause=0." in cli_here("tune", "--resume", "tuned").stdout
    assert rows_on_disk("tuned") == len(rows) and not strays()


def test_a_winner_that_had_no_time_for_its_pairs_gets_them_from_a_new_budget(monkeypatch):
    words = ["--solver", SOLVER, "--space", "pause={0}", "--format", "json"]
    with monkeypatch.context() as patch:
        patch.setattr("compare.tuning.tuner.Tuner.planned_pairs", lambda self: [])
        before = json.loads(cli_here("tune", *problems(), *words).stdout)
    assert before["advice"] == "too few pairs"
    after = compare.tune(resume="tuned", budget=100).as_json()
    assert (after["winner"], after["pairs"]) == (before["winner"], 40)
    rows = rows_on_disk("tuned")
    assert "is finished" in cli_here("tune", "--resume", "tuned", "--budget", 100).stderr
    assert rows_on_disk("tuned") == rows


def test_a_given_spec_that_only_a_reference_can_refute_is_wrong():
    solver = f"{SOLVER}:style=denies"
    done = cli_here("tune", *problems(2), "--solver", solver, "--space", "colour={blue}", code=1)
    text = " ".join(done.stdout.split())
    assert "itself gave a wrong answer" in text and "about those problems alone" in text


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere no worker is copied")
def test_a_solve_is_cut_off_without_loading_the_solver_again():
    entry = Entry(Model({"x": "0..9"}, ["x == 3"]))
    lane = TuningLane(Setup([parse_spec(SOLVER)], Settings(timeout=60)))
    try:
        lane.start(None)
        process = lane.worker.process
        hangs = TrialJob(entry, 1, ["a"], changes={"style": "hangs"}, timeout=0.05)
        rows = lane.run([hangs, TrialJob(entry, 1, ["b"], timeout=60)]).rows
        assert [(row.solver, row.status) for row in rows] == [("a", "timeout"), ("b", "solved")]
        assert lane.worker.process is process
    finally:
        lane.close()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere no worker is copied")
def test_cp_sat_is_cut_off_in_the_same_way():
    names = [f"x{n}" for n in range(14)]
    pigeons = Model(
        dict.fromkeys(names, "1..13"), [f"{a} != {b}" for a, b in combinations(names, 2)]
    )
    weak = {"cp_model_presolve": "false", "symmetry_level": "0", "linearization_level": "0"}
    lane = TuningLane(Setup([parse_spec("cpsat")], Settings(timeout=60)))
    try:
        lane.start(None)
        process = lane.worker.process
        (row,) = lane.run([TrialJob(Entry(pigeons), 1, ["a"], changes=weak, timeout=0.02)]).rows
        assert row.status == "timeout" and lane.worker.process is process
    finally:
        lane.close()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--space", "speed={1,2}"], "--space speed=1: solve has no option speed"),
        (["--space", "pause={0}", "--budget", 0], "--budget is a number of seconds"),
        (["--space", "pause={0}", "--budget", 60, "--timeout", 10], "give --budget 200"),
        (["--space", "pause={0}", "--aim", "integral"], "these have none"),
        (["--space", "threads={9999}"], "its time would mean nothing"),
    ],
)
def test_bad_input_is_refused_and_leaves_no_folder(words, message):
    assert message in cli_here("tune", *problems(), "--solver", SOLVER, *words, code=2).stderr
    assert not Path("tuned").exists()


@pytest.mark.parametrize("had_reports", [False, True])
def test_a_refused_space_leaves_the_folder_of_reports_as_it_was(had_reports):
    if had_reports:
        Path("reports").mkdir()
    problems()
    words = ["--file", "problems.jsonl", "--solver", SOLVER, "--space", "speed={1,2}"]
    assert "has no option speed" in cli_here("tune", *words, code=2).stderr
    assert Path("reports").exists() == had_reports
    assert not list(Path().glob("reports/*"))


def test_without_optuna_there_is_one_clear_message(monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    assert "pip install optuna" in cli_here("tune", *problems(), code=4).stderr


def test_a_sweep_points_to_tune():
    words = ["run", *problems(1), "--solver", f"{SOLVER}:pause={{0,0.001}}"]
    assert "`compare tune`" in " ".join(cli_here(*words).stdout.split())
    assert "compare tune" not in cli_here("report", "tuned", "--solver", f"{SOLVER}:pause=0").stdout


@pytest.mark.slow
def test_it_goes_on_after_a_kill_and_after_ctrl_c():
    tuning = start("tune", *problems(), "--solver", SOLVER, "--space", "pause={0}")
    wait_until(lambda: rows_on_disk("tuned") > 3)
    tuning.kill()
    tuning.communicate()
    before = rows_on_disk("tuned")
    assert "Change nothing yet" in cli_here("report", "tuned").stdout

    tuning = start("tune", "--resume", "tuned")
    wait_until(lambda: rows_on_disk("tuned") > before + 3)
    tuning.send_signal(signal.SIGINT)
    out, errors = tuning.communicate()
    assert tuning.returncode == 130 and "compare tune --resume tuned" in errors
    assert "This tuning is not finished" in out
    assert compare.tune(resume="tuned").changes == {"pause": "0"}
    wait_until(lambda: not strays())


@pytest.mark.slow
def test_a_function_from_memory_is_tuned_on_a_cluster():
    script = """
import time, compare
from solvers import Model

def solve(problem, pause=0.03):
    if list(problem["variables"]) == ["x"]:  # Any other problem is a warm-up.
        time.sleep(pause)
    return {"x": 0}

if __name__ == "__main__":
    models = [Model({"x": f"0..{n}"}, []) for n in range(1, 11)]
    tuned = compare.tune(puzzles=models, solver=solve, space="pause={0}", cluster="local", jobs=2)
    print(tuned.changes)
"""
    Path("script.py").write_text(script)
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert done.stdout == "{'pause': '0'}\n", done.stderr
