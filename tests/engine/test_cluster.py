"""A real Dask scheduler and real worker processes, on loopback."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import (
    FAULTY,
    cli,
    cli_here,
    outcomes,
    results,
    rows_on_disk,
    start,
    strays,
    wait_until,
)

PLAN = ["--set", "graded", "--level", "easy", "--repeat", 2]
PLAN += ["--solver", "nap.py:solve", "--solver", "tuples"]


@pytest.fixture(autouse=True)
def sleep(own_folder):
    """The solver is slow while the file `slow` exists, so that a test can interrupt its run."""
    shutil.copy(FAULTY / "sound.py", ".")
    Path("nap.py").write_text(
        "import os, time, sound\n"
        "def solve(rows):\n"
        f"    if os.path.exists({str(Path('slow').absolute())!r}):\n"
        "        time.sleep(0.04)\n"
        "    return sound.solve(rows)"
    )


def start_slowly(*words):
    Path("slow").touch()
    return start("run", *PLAN, *words, "--out", "run")


class Dask:
    def __init__(self):
        self.processes = []
        Path("elsewhere").mkdir()
        quiet = ["--port", "0", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
        self.launch("scheduler", *quiet, "--scheduler-file", "scheduler.json")
        file = Path("elsewhere/scheduler.json")
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def launch(self, *words, **env):
        command = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1"]
        options = {"cwd": "elsewhere", "stderr": subprocess.DEVNULL, "env": os.environ | env}
        self.processes.append(subprocess.Popen(command, **options))
        return self.processes[-1]

    def worker(self, **env):
        quiet = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        return self.launch("worker", self.address, "--no-nanny", "--nthreads", "1", *quiet, **env)


@pytest.fixture
def dask():
    cluster = Dask()
    yield cluster
    for process in cluster.processes:
        process.kill()
        process.wait()


def solver_processes():
    return [process for process in strays() if "guardian" in " ".join(process.info["cmdline"])]


@pytest.mark.slow
def test_losing_a_worker_loses_no_row(dask):
    victim, _ = dask.worker(), dask.worker()
    cli_here("run", *PLAN, "--out", "local")
    process = start_slowly("--cluster", dask.address)
    wait_until(lambda: rows_on_disk("run") > 20)
    wait_until(lambda: any(p.ppid() == victim.pid for p in solver_processes()))
    victim.kill()
    assert rows_on_disk("run") < 200
    Path("slow").unlink()
    _, err = process.communicate(timeout=120)
    assert process.returncode == 0, err
    assert outcomes("run") == outcomes("local")
    assert set(results("run")["host"]) == {socket.gethostname()}
    wait_until(lambda: not solver_processes(), 15)


@pytest.mark.slow
def test_a_killed_run_leaves_no_solver_on_the_cluster_and_resumes(dask):
    dask.worker()
    process = start_slowly("--cluster", dask.address)
    wait_until(lambda: rows_on_disk("run") > 10)
    process.kill()
    process.communicate()
    wait_until(lambda: not solver_processes(), 30)
    Path("slow").unlink()
    cli("run", "--resume", "run", "--cluster", dask.address)
    assert len(compared := results("run")) == 200
    assert not compared.duplicated(["index", "repeat", "solver"]).any()


@pytest.mark.slow
def test_workers_on_one_host_leave_room_for_a_solvers_threads(dask):
    """The solver fails if another solve is running."""
    dask.worker(), dask.worker()
    lock = str(Path("busy").absolute())
    Path("alone.py").write_text(
        "import os, time, sound\n"
        "def solve(rows):\n"
        f"    os.mkdir({lock!r}); time.sleep(0.1); os.rmdir({lock!r})\n"
        "    return sound.solve(rows)"
    )
    words = ["--set", "graded", "--sample", 25, "--solver", "alone.py:solve:threads=5000"]
    done = cli("run", *words, "--cluster", dask.address, "--out", "run")
    assert set(results("run")["status"]) == {"solved"}
    assert "Too few cores" in done.stdout


def test_a_host_with_another_library_version_is_refused(dask):
    info = Path("site/numba-0.0.1.dist-info").absolute()
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: numba\nVersion: 0.0.1\n")
    dask.worker(PYTHONPATH=str(info.parent))
    done = cli("run", *PLAN, "--cluster", dask.address, code=4)
    assert "its library is numba 0.0.1" in done.stderr


@pytest.mark.slow
def test_wrong_tls_settings_get_one_message(dask, monkeypatch):
    done = cli("run", *PLAN, "--cluster", dask.address.replace("tcp", "tls"), code=4)
    assert done.stderr.startswith("error: could not reach a Dask scheduler at tls://")
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION", "True")
    for address, word in ((dask.address, "encryption"), ("local", "TLS")):
        (message,) = cli("run", *PLAN, "--cluster", address, code=4).stderr.splitlines()
        assert word in message


@pytest.mark.slow
def test_losing_the_scheduler_is_exit_4(dask):
    dask.worker()
    process = start_slowly("--cluster", dask.address)
    wait_until(lambda: rows_on_disk("run") > 10)
    dask.processes[0].kill()
    _, err = process.communicate(timeout=90)
    assert (process.returncode, "Traceback" in err) == (4, False), err
    assert "compare run --resume run" in err


def test_a_connection_that_breaks_in_a_send_or_a_callback_prints_nothing(dask):
    # Killing the scheduler hits these moments only now and then.
    program = """
import sys, time
from compare.engine.cluster import Cluster
from compare.engine.lane import Setup

cluster = Cluster(sys.argv[1], Setup([], None), 1, print)
line = cluster.client.scheduler_comm

def cut():
    line.send({"op": "heartbeat-client"})
    line.comm.abort()
    line.send({"op": "heartbeat-client"})

cluster.client.loop.add_callback(cut)
while not line.stopped.is_set():
    time.sleep(0.01)
cluster.close()
"""
    command = [sys.executable, "-c", program, dask.address]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.slow
def test_a_local_cluster_listens_on_loopback_only_and_stops_on_ctrl_c():
    process = start_slowly("--cluster", "local", "--jobs", 2)
    wait_until(lambda: rows_on_disk("run") > 10)
    dasks = [p for p in strays() if "guardian" not in " ".join(p.info["cmdline"])]
    listening = {c.laddr.ip for p in dasks for c in p.net_connections() if c.status == "LISTEN"}
    assert listening == {"127.0.0.1"}
    os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    _, err = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in err) == (130, False), err
    wait_until(lambda: not strays(), 10)
    Path("slow").unlink()
    cli("run", "--resume", "run", "--cluster", "local")
    assert rows_on_disk("run") == 200
