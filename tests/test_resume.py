"""Long runs lose nothing."""

import json
import resource
import shutil
import signal
import time
from pathlib import Path
from random import Random

import pytest
from helpers import (
    EASY,
    FAULTY,
    MEDIUM,
    cli,
    outcomes,
    rows_on_disk,
    start,
    strays,
    wait_until,
    write_puzzles,
)

import compare
from compare.errors import BadInput

PLAN = ["--set", "graded", "--level", "easy", "--repeat", 2]
PLAN += ["--solver", "nap.py:solve", "--solver", "tuples"]


@pytest.fixture(autouse=True)
def nap(own_folder):
    shutil.copy(FAULTY / "sound.py", ".")
    Path("nap.py").write_text(
        "import time, sound\ndef solve(rows):\n    time.sleep(0.02)\n    return sound.solve(rows)"
    )


def small_run():
    return compare.run([], write_puzzles(EASY, MEDIUM), "nap.py:solve", repeat=3, out="run")


def test_kills_at_random_moments_lose_and_repeat_nothing():
    cli("run", *PLAN, "--out", "whole")
    rng, process = Random(0), start("run", *PLAN, "--out", "run")
    for number in (signal.SIGKILL, signal.SIGTERM, signal.SIGKILL, signal.SIGINT):
        before = max(0, rows_on_disk("run"))
        wait_until(lambda: rows_on_disk("run") > before or process.poll() is not None)  # noqa: B023
        time.sleep(rng.uniform(0, 0.1))
        process.send_signal(number)
        process.communicate()
        wait_until(lambda: not strays(), 5)
        process = start("run", "--resume", "run")
    process.communicate()
    assert process.returncode == 0
    assert outcomes("run") == outcomes("whole")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_ends_a_hung_solver_and_its_daemon(number):
    solver = f"{FAULTY}/functions.py:leaves_a_daemon"
    file = write_puzzles(*[MEDIUM] * 30, EASY)
    process = start("run", "--file", file, "--solver", solver, "--timeout", 999, "--out", "run")
    wait_until(lambda: rows_on_disk("run") > 0 and any(p.name() == "sleep" for p in strays()))
    assert "in use" in cli("run", "--resume", "run", code=2).stderr
    process.send_signal(number)
    out, err = process.communicate(timeout=60)
    wait_until(lambda: not strays(), 5)
    if number != signal.SIGKILL:
        assert process.returncode == 130
        assert "compare run --resume run" in err
        assert "Partial run" in out
        assert "Partial run" in Path("run/report.html").read_text()


def test_a_full_disk_is_exit_4_and_can_be_resumed():
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    cli("run", *PLAN, "--out", "whole")
    done = cli("run", *PLAN, "--out", "run", code=4, preexec_fn=small_disk)
    assert "compare run --resume run" in done.stderr
    cli("run", "--resume", "run")
    assert outcomes("run") == outcomes("whole")


@pytest.mark.parametrize("keep", [0, 10, -400, -30, -1])
def test_a_torn_record_is_done_again_and_the_rest_is_kept(keep):
    small_run()
    whole, path = outcomes("run"), Path("run/results.csv")
    torn = path.read_bytes()[:keep]
    path.write_bytes(torn)
    assert compare.load_run("run").partial
    assert not compare.resume("run").partial
    assert outcomes("run") == whole
    assert path.read_bytes().startswith(torn[: torn.rfind(b"\n") + 1])


def test_resume_works_from_another_folder(monkeypatch):
    small_run()
    Path("run/results.csv").write_text("")
    monkeypatch.chdir("run")
    assert len(compare.resume(".").results) == 6


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new, 1))


@pytest.mark.parametrize(
    ("path", "old", "new", "reason"),
    [
        ("nap.py", "0.02", "0.01", "its files have changed"),
        ("sound.py", "A right", "One right", "its files have changed"),
        ("puzzles.txt", "3.1", "..1", "puzzles.txt has changed"),
        ("run/puzzles.csv", "3.1", "..1", "puzzles.csv have changed"),
        ("run/results.csv", "host,counters", "counters,host", "columns"),
        ("run/run.json", '"version": ""', '"version": "numpy 1"', "not numpy 1"),
    ],
)
def test_a_changed_solver_or_source_is_refused(path, old, new, reason):
    small_run()
    edit(path, old, new)
    before = Path("run/results.csv").read_bytes()
    with pytest.raises(BadInput, match=reason):
        compare.resume("run")
    assert Path("run/results.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("run.json", '"format": 2', '"format": 3', "a newer version wrote it"),
        ("run.json", '"format": 2,', '"format": 2', r"run.json, line 3: damaged"),
        ("run.json", '"timeout": 10.0', '"timeout": "x"', r"settings.timeout"),
        ("run.json", '"timeout": 10.0', '"timeout": -1', r"run.json.*timeout"),
        ("results.csv", ",solved,", ",fine,", "results.csv, line 2: damaged: there is no such"),
        ("results.csv", ",solved,1,", ",solved,1,x", "line 2: damaged: wall_s"),
        ("results.csv", ",solved,", ",solved,,,,", "line 2: damaged"),
        ("results.csv", ",3,nap", ",1,nap", "has a row already"),
        ("results.csv", "status", "state", "line 1: damaged: there is no column 'status'"),
        ("results.csv", "puzzles.txt", "other.txt", "no such puzzle"),
        ("puzzles.csv", "3.1", "3.", "puzzles.csv, line 2: damaged: the puzzle is not a grid"),
        ("puzzles.csv", "3x3", "3y3", "puzzles.csv, line 2: damaged"),
    ],
)
def test_damage_is_named(name, old, new, message):
    small_run()
    edit(f"run/{name}", old, new)
    for action in (compare.load_run, compare.resume, compare.check):
        with pytest.raises(BadInput, match=message):
            action("run")


def test_any_damage_at_all_gives_a_clean_error_or_a_report():
    small_run()
    rng, refused = Random(0), 0
    for _ in range(120):
        path = Path("run", rng.choice(["run.json", "results.csv", "puzzles.csv"]))
        whole = path.read_bytes()
        at = rng.randrange(len(whole))
        junk = rng.choice([b"", b",", b"\n", b'"', b"\x00", b"\xff", b"-", b"9" * 30, b"0"])
        path.write_bytes(whole[:at] + junk + whole[at + rng.choice([0, 1, 5]) :])
        try:
            compare.load_run("run").markdown()
        except BadInput:
            refused += 1
        path.write_bytes(whole)
    assert 0 < refused < 120


def test_out_never_overwrites():
    small_run()
    before = json.loads(Path("run/run.json").read_text())
    assert "already holds a run" in cli("run", "--set", "edge", "--out", "run", code=2).stderr
    assert json.loads(Path("run/run.json").read_text()) == before
    Path("puzzles.csv").write_text("mine")
    cli("run", "--set", "edge", "--out", ".", code=2)
    assert Path("puzzles.csv").read_text() == "mine"
    assert "only --jobs" in cli("run", "--resume", "run", "--timeout", 1, code=2).stderr
    assert "not a run folder" in cli("run", "--resume", ".", code=2).stderr
