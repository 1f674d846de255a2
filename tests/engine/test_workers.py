"""What a solver's process is given, what it may use, and what it cannot leave behind."""

import json
import os
import signal
import textwrap
from pathlib import Path

import psutil
import pytest
from helpers import EASY, FAULTY, HARD, strays, write_puzzles

import compare
from compare.engine import dispatch, worker
from compare.engine.plan import HEAT

CLASH = "11" + "." * 79  # so that returning None is the right answer


def solver(source, name="mine"):
    Path(f"{name}.py").write_text(textwrap.dedent(source))
    return f"{name}.py:solve"


def test_pages_shared_with_a_pool_count_once():
    source = """
        import multiprocessing, time
        TABLE = b"x" * (120 << 20)
        def solve(rows):
            if rows[0][:2] == [1, 1]:
                with multiprocessing.get_context("fork").Pool(4) as pool:
                    pool.map(time.sleep, [0.3] * 4)
    """
    run = compare.run(puzzles=CLASH, solvers=solver(source), memory=150)
    assert run.results["status"].tolist() == ["unsolvable"]


def test_a_child_left_busy_gets_no_time_in_a_rivals_turn():
    leaves = """
        import subprocess, sys
        child = subprocess.Popen([sys.executable, "-c", "while True: pass"])
        open("pid", "w").write(str(child.pid))
        def solve(rows): pass
    """
    watches = """
        import pathlib, time
        def solve(rows):
            if rows[0][:2] == [1, 1]:
                time.sleep(0.05)  # a signal takes a moment on a busy machine
                stat = pathlib.Path(f"/proc/{pathlib.Path('pid').read_text()}/stat").read_text()
                return None, {"stopped": stat.split()[2] == "T"}
    """
    run = compare.run(
        puzzles=[CLASH] * 4, solvers=[solver(leaves), solver(watches, "rival")], jobs=1
    )
    seen = run.results.query("solver == 'rival.py:solve'")["counters"]
    assert seen.tolist() == ["stopped=1"] * 4
    assert not strays()


def test_a_killed_guardian_leaves_no_child():
    source = f"""
        import os, subprocess, time
        def solve(rows):
            if rows[0][:2] == [1, 1]:
                subprocess.Popen(["sleep", "1000"])
                os.kill(os.getppid(), {int(signal.SIGKILL)})
                time.sleep(1000)
    """
    run = compare.run(puzzles=CLASH, solvers=solver(source))
    assert run.results["status"].tolist() == ["error"]
    assert not psutil.wait_procs(strays(), 5)[1]


def test_a_slow_first_call_is_start_up_and_is_announced(monkeypatch, capfd):
    monkeypatch.setattr(worker, "SILENT_S", 0.2)
    source = """
        import functools, time
        @functools.cache
        def compile(): time.sleep(1.5)
        def solve(rows): compile()
    """
    run = compare.run(puzzles=[CLASH] * 2, solvers=solver(source), timeout=0.5, jobs=1)
    assert run.results["status"].tolist() == ["unsolvable"] * 2
    assert "mine.py:solve is still warming up" in capfd.readouterr().err


def test_a_killed_warm_up_is_named_as_the_cause(monkeypatch, capfd):
    monkeypatch.setattr(worker, "WARM_UP_S", 0.2)
    source = "import time\ndef solve(rows): time.sleep(1000)"
    run = compare.run(puzzles=CLASH, solvers=solver(source), timeout=0.1)
    assert "its warm-up on an easy puzzle failed" in run.results["detail"][0]
    assert "its warm-up on an easy puzzle failed" in capfd.readouterr().err


def test_a_hang_at_import_is_announced_and_then_refused(monkeypatch, capfd):
    monkeypatch.setattr(worker, "SILENT_S", 0.1)
    monkeypatch.setattr(worker, "USER_LOAD_S", 0.5)
    with pytest.raises(compare.CannotRun, match=r"still loading after 0\.5 s"):
        compare.run(puzzles=CLASH, solvers=solver("import time\ntime.sleep(1000)"))
    assert "mine.py:solve is still loading; it has up to 0.5 s" in capfd.readouterr().err
    assert not strays()


@pytest.mark.parametrize(("repeat", "loads"), [(3, 3), (50, 10)])
def test_nothing_remembered_survives_a_pass_and_many_passes_share_the_loading(repeat, loads):
    source = """
        import collections
        print(file=open("loads", "a"), flush=True)
        seen = collections.Counter()
        def solve(rows):
            seen[str(rows)] += 1
            return None, {"seen": seen[str(rows)]}
    """
    run = compare.run(puzzles=CLASH, solvers=solver(source), repeat=repeat, jobs=1)
    assert run.results["counters"].tolist() == ["seen=1"] * repeat
    assert len(Path("loads").read_text()) == loads


def test_only_a_heat_of_solvers_is_alive_at_once():
    source = """
        import glob, os
        open(f"{os.getpid()}.pid", "w").close()
        def solve(rows):
            pids = [name.removesuffix(".pid") for name in glob.glob("*.pid")]
            return None, {"alive": sum(os.path.exists(f"/proc/{pid}") for pid in pids)}
    """
    solvers = [f"s{number}={solver(source)}" for number in range(HEAT + 3)]
    rows = compare.run(puzzles=[CLASH] * 2, solvers=solvers, jobs=1).results
    assert rows["status"].tolist() == ["unsolvable"] * 2 * len(solvers)
    assert 1 < rows["counters"].str.removeprefix("alive=").astype(int).max() <= HEAT


def test_the_engine_takes_the_time_of_building_and_each_solves_own_peak():
    source = f"""
        import sys
        sys.path.append({str(FAULTY)!r})
        import sound
        def solve(rows):
            hoard = b"x" * (80 << 20) if rows[0][0] == 3 else b""
            return sound.solve(rows)
    """
    file, solvers = write_puzzles(EASY, HARD), ["cpsat", f"mine={solver(source)}"]
    rows = compare.run([], file, solvers, jobs=1).results.set_index(["solver", "index"])
    assert rows.loc["cpsat"].eval("0 < build_s < wall_s").all()
    assert rows.loc["mine"]["build_s"].isna().all()
    assert 70 < rows["peak_mb"]["mine", 1] - rows["peak_mb"]["mine", 2] < 90


@pytest.mark.parametrize(("nap", "workers"), [(0, 1), (0.7, 2)])
def test_only_a_run_that_is_long_enough_loads_a_solver_for_each_job(nap, workers):
    source = f"""
        import os, time
        def solve(rows):
            time.sleep({nap} * (rows[0][:2] == [1, 1]))
            print(os.getpid(), file=open("pids", "a"), flush=True)
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dispatch, "SHORT_S", 0.5 if nap else 60)  # however busy the machine is
        compare.run([], write_puzzles(*[CLASH] * 3), solver(source), jobs=2)
    assert len(set(Path("pids").read_text().split())) == workers


def test_a_cluster_gives_solvers_the_environment_of_a_local_run(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    log = Path("environments").absolute()
    source = f"""
        import json, os
        print(json.dumps(dict(os.environ)), file=open({str(log)!r}, "a"), flush=True)
        def solve(rows): pass
    """
    for cluster in (None, "local"):
        compare.run(puzzles=CLASH, solvers=solver(source), jobs=1, cluster=cluster)
    local, *others = map(json.loads, log.read_text().splitlines())
    assert len(others) == 2  # loaded here, to be described, and on the cluster
    assert all(other == local for other in others)
    assert (local["OMP_NUM_THREADS"], local["PATH"]) == ("3", os.environ["PATH"])
