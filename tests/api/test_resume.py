"""Long runs lose nothing."""

import csv
import hashlib
import json
import resource
import shutil
import signal
import sys
import time
from importlib import metadata
from itertools import product
from pathlib import Path
from random import Random

import pytest
from helpers import (
    EASY,
    FAULTY,
    MEDIUM,
    ROOT,
    cli,
    outcomes,
    results,
    rows_on_disk,
    start,
    strays,
    wait_until,
    write_puzzles,
)

import compare
from compare.errors import BadInput
from solvers import Board
from solvers.problems.board import format_grid

pytestmark = pytest.mark.usefixtures("shared_references")
PUZZLES = 40
PLAN = ["--file", "plan.txt", "--repeat", 2]
PLAN += ["--solver", "nap.py:solve", "--solver", "sound.py:solve"]


@pytest.fixture(autouse=True)
def sleep(own_folder):
    shutil.copy(FAULTY / "sound.py", ".")
    Path("nap.py").write_text(
        "import time, sound\ndef solve(rows):\n    time.sleep(0.02)\n    return sound.solve(rows)"
    )
    full = format_grid(Board.of_size(9).plain_solution())
    write_puzzles(*(f"{full[:n]}.{full[n + 1 :]}" for n in range(PUZZLES)), name="plan.txt")


def small_run(solver="nap.py:solve"):
    return compare.run([], write_puzzles(EASY, MEDIUM), solver, repeat=2, jobs=1, out="run")


def keep_rows(count, folder="run"):
    path = Path(folder, "results.csv")
    path.write_text("".join(path.read_text().splitlines(keepends=True)[: count + 1]))


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new, 1))


def assert_whole(folder, solvers):
    """Each puzzle has exactly one row for each solver and repeat, and is solved in it."""
    rows = results(folder)
    found = zip(rows["index"], rows["repeat"], rows["solver"], rows["status"], strict=True)
    assert sorted(found) == sorted(product(range(1, PUZZLES + 1), (1, 2), solvers, ["solved"]))
    assert compare.load_run(folder).correct  # which verifies the stored grids again


def kill_after_a_row(process, number, rng):
    before = max(0, rows_on_disk("run"))
    wait_until(lambda: rows_on_disk("run") > before or process.poll() is not None)
    time.sleep(rng.uniform(0, 0.1))
    process.send_signal(number)
    process.communicate()
    wait_until(lambda: not strays(), 5)


@pytest.mark.slow
def test_kills_at_random_moments_lose_and_repeat_nothing_in_a_run_or_an_extension():
    rng, command = Random(0), [*PLAN, "--out", "run"]
    for number in (signal.SIGKILL, signal.SIGTERM, signal.SIGKILL):
        kill_after_a_row(start("run", *command), number, rng)
        command = ["--resume", "run"]
    compare.resume("run")
    assert_whole("run", ["nap.py:solve", "sound.py:solve"])

    Path("nap.py").rename("late.py")  # the earlier solvers are not needed again
    kill_after_a_row(start("run", "--extend", "run", "--solver", "late.py:solve"), 9, rng)
    with pytest.raises(BadInput, match="not finished; first do `compare run --resume run`"):
        compare.run(extend="run", solvers="late.py:solve")
    compare.resume("run")
    assert_whole("run", ["nap.py:solve", "sound.py:solve", "late.py:solve"])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_ends_a_hung_solver_and_its_daemon(number):
    solver = f"{FAULTY}/functions.py:leaves_a_daemon"
    file = write_puzzles(*[MEDIUM] * 30, EASY)
    process = start("run", "--file", file, "--solver", solver, "--timeout", 999, "--out", "run")
    wait_until(lambda: rows_on_disk("run") > 0 and any(p.name() == "sleep" for p in strays()))
    with pytest.raises(BadInput, match="in use"):
        compare.resume("run")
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

    done = cli("run", *PLAN, "--out", "run", code=4, preexec_fn=small_disk)
    assert "compare run --resume run" in done.stderr
    compare.resume("run")
    assert_whole("run", ["nap.py:solve", "sound.py:solve"])


def test_resume_works_from_another_folder_and_with_another_version_of_compare(monkeypatch):
    small_run()
    Path("run/results.csv").write_text("")
    edit("run/run.json", f'"compare": "{compare.__version__}"', '"compare": "0.0.1"')
    monkeypatch.chdir("run")
    resumed = compare.run(resume=".")
    assert len(resumed.results) == 4
    assert f"began with compare 0.0.1, and went on with {compare.__version__}" in resumed.markdown()


def test_a_changed_solver_or_source_is_refused():
    Path("script.py").write_text("import nap\nprint('none')")
    small_run(["nap.py:solve", f"script=cmd:{sys.executable} script.py"])
    keep_rows(1)
    for path, old, new, reason in [
        ("nap.py", "0.02", "0.01", "its files have changed"),
        ("sound.py", "A right", "One right", "its files have changed"),
        ("script.py", "import nap", "import  nap", "script: its files have changed"),
        ("puzzles.txt", "3.1", "..1", "puzzles.txt has changed"),
        ("run/puzzles.csv", "3.1", "..1", "puzzles.csv have changed"),
        ("run/results.csv", "host,counters", "counters,host", "columns"),
        ("run/run.json", '"version": ""', '"version": "numpy 1"', "not numpy 1"),
    ]:
        whole = Path(path).read_bytes()
        edit(path, old, new)
        before = Path("run/results.csv").read_bytes()
        with pytest.raises(BadInput, match=reason):
            compare.resume("run")
        assert Path("run/results.csv").read_bytes() == before
        Path(path).write_bytes(whole)


def old_folder(name):
    """A copy of a released folder, as if the libraries installed here had made it."""
    shutil.copytree(ROOT / "tests/runs" / name, "old")
    manifest = json.loads(Path("old/run.json").read_text())
    for solver in manifest["solvers"]:
        library = solver["loaded"]["version"].split()[0]
        solver["loaded"]["version"] = f"{library} {metadata.version(library)}"
    Path("old/run.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize(
    ("name", "rows"), [("format1", 3), ("format2", 23), ("format2-partial", 10)]
)
def test_a_released_folder_is_resumed_and_extended_in_its_own_format(name, rows):
    old_folder(name)
    keep_rows(rows, "old")
    before = Path("old/results.csv").read_text()
    resumed = compare.resume("old", jobs=1)
    assert not resumed.partial
    assert any("compare was upgraded" in warning for warning in resumed.warnings)

    extended = compare.run(extend="old", solvers="mrv", jobs=1)
    assert not extended.partial
    assert len(extended.results) > len(resumed.results)
    assert not extended.results["status"].isin(["wrong", "error"]).any()
    after = Path("old/results.csv").read_text()
    assert after.startswith(before)
    assert len({len(row) for row in csv.reader(after.splitlines())}) == 1


def test_a_released_folder_without_rows_is_resumed_and_serves_as_a_baseline():
    old_folder("format1")
    header = Path("old/results.csv").read_text().splitlines()[0]
    Path("old/results.csv").write_text("")
    compare.resume("old", jobs=1)
    assert Path("old/results.csv").read_text().splitlines()[0] == header
    compare.run(like="old", out="new", jobs=1)
    assert len(compare.load_run("old", "new").results) == 16


def test_an_old_digest_still_guards_the_files_that_it_covered(capsys):
    Path("mine.py").write_text(
        (ROOT / "examples/adapter/depth_first.py").read_text() + "import sound"
    )
    small_run("mine.py:DepthFirst")
    keep_rows(1)
    manifest = json.loads(Path("run/run.json").read_text())
    entry = hashlib.sha256(hashlib.sha256(Path("mine.py").read_bytes()).digest()).hexdigest()[:12]
    manifest["solvers"][0]["loaded"] |= {"digest": entry, "whole_digest": False}
    Path("run/run.json").write_text(json.dumps(manifest))
    compare.resume("run")
    assert "no digest of sound.py" in capsys.readouterr().err
    keep_rows(1)
    edit("mine.py", "Plain Python", "Simple")
    with pytest.raises(BadInput, match="its files have changed"):
        compare.resume("run")


def test_an_extension_that_fails_changes_nothing_and_a_late_submission_joins_its_class():
    Path("hw_a.py").write_text("from sound import solve")
    Path("hw_b.py").write_text("import nowhere")
    small_run("hw_*.py:solve")
    before = {path: path.read_bytes() for path in Path("run").iterdir()}
    for solver, error, message in [
        ("hw_*.py:solve", BadInput, "already has a and b"),
        ("a=nap.py:solve", BadInput, "already has a;"),
        ((), BadInput, "name them with --solver"),
        (lambda rows, more: None, BadInput, "must take one argument"),
    ]:
        with pytest.raises(error, match=message):
            compare.run(extend="run", solvers=solver)
        assert {path: path.read_bytes() for path in Path("run").iterdir()} == before
    shutil.copy("hw_a.py", "hw_c.py")
    compare.run(extend="run", solvers="hw_*.py:solve")
    whole = outcomes("run")
    assert {(row[4], row[5]) for row in whole} == {("a", "solved"), ("b", "error"), ("c", "solved")}
    keep_rows(1)
    compare.resume("run")
    assert outcomes("run") == whole


def test_out_never_overwrites():
    shutil.copytree(ROOT / "tests/runs/format2", "run")
    before = json.loads(Path("run/run.json").read_text())
    with pytest.raises(BadInput, match="already holds a run"):
        compare.run("edge", out="run")
    assert json.loads(Path("run/run.json").read_text()) == before
    for name in ("models.json", "puzzles.csv"):
        Path(name).write_text("mine")
        with pytest.raises(BadInput, match=f"already holds a {name}"):
            compare.run("edge", out=".")
        assert Path(name).read_text() == "mine"
    with pytest.raises(BadInput, match="only --jobs"):
        compare.run(resume="run", timeout=1)
    with pytest.raises(BadInput, match="not a run folder"):
        compare.resume(".")
