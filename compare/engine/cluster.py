"""Batches on a Dask cluster. Each Dask worker runs the same lanes as a local run does."""

import asyncio
import contextlib
import logging
import os
import shutil
import socket
import tempfile
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from compare.engine import machine
from compare.engine.dispatch import Pending
from compare.engine.lane import Lanes, Outcome, Setup
from compare.engine.plan import Job
from compare.engine.specs import Spec
from compare.engine.worker import Stopped
from compare.errors import CannotRun, CompareError
from solvers import __version__

CONNECT_S = 10
LEASE_S = 5  # a host that hears nothing from the run for this long ends its solvers
MAX_SHIPPED = 64 << 20
# These loggers print tracebacks when the scheduler is lost. Dask sets a level on each of them, so
# each has to be silenced separately.
DASK_LOGS = ("distributed", "distributed.client", "tornado.application")

Files = dict[str, bytes]  # by absolute path


class Host(NamedTuple):
    """The machine that a Dask worker runs on."""

    name: str
    cores: int


def places_for(threads: int, slots: Mapping[str, int], hosts: Mapping[str, Host]) -> Counter[str]:
    """How many batches each Dask worker may run at once, so that no host has more busy threads than
    cores. `slots` has the number of tasks that each worker offers to run at once.
    """
    places: Counter[str] = Counter()
    taken: Counter[str] = Counter()  # by the host's name
    for worker in sorted(slots.keys() & hosts.keys()):
        host = hosts[worker]
        on_host = machine.jobs_that_fit(taken[host.name] + slots[worker], threads, host.cores)
        places[worker] = max(0, on_host - taken[host.name])
        taken[host.name] += places[worker]
    return places


class Cluster:
    def __init__(
        self,
        address: str,
        setup: Setup,
        jobs: int,
        say: Callable[[str], None],
        note_cores: Callable[[int], None] = lambda cores: None,
    ) -> None:
        """Connect to the scheduler at `address`, or start a cluster here if that is "local".

        If a solver has several threads, `note_cores` is called with the number of cores of each
        host that joins.
        """
        try:
            import distributed
        except ImportError:
            raise CannotRun("--cluster needs Dask: pip install distributed") from None
        self.say, self.run_id = say, uuid.uuid4().hex
        self.shipment = (self.run_id, setup, _files_to_send(setup))
        self.slots, self.looked, self.checked = -1, 0.0, set[str]()
        # Dask takes a batch to need one core. So if a solver has several threads, we choose the
        # worker for each batch ourselves.
        self.solver_threads = setup.threads
        self.note_cores = note_cores
        self.hosts: dict[str, Host] = {}  # by the worker's address
        self.places: Counter[str] = Counter()
        self.placed: dict[Pending, str] = {}  # the worker of each running batch
        self.exits = contextlib.ExitStack()
        for log in map(logging.getLogger, DASK_LOGS):
            self.exits.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL)
        try:
            where: Any = address
            if address == "local":
                self.exits.callback(_restore_environment, dict(os.environ))
                where = distributed.LocalCluster(
                    n_workers=jobs,
                    threads_per_worker=1,
                    host="127.0.0.1",
                    dashboard_address="127.0.0.1:0",
                    worker_dashboard_address="127.0.0.1:0",
                    # A terminal sends Ctrl-C to Dask's workers too. They ignore it, because the
                    # engine stops them itself.
                    preload=["import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"],
                    silence_logs=logging.CRITICAL,
                )
                self.exits.enter_context(where)
            else:
                # A notebook's main thread already runs an event loop, so we use another thread.
                with ThreadPoolExecutor(1) as thread:
                    thread.submit(asyncio.run, _try_connecting(address)).result()
            self.client: Any = distributed.Client(where, timeout=CONNECT_S, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            self.exits.close()
            cause: BaseException = error
            # Dask's own error says only "failed to start", so find the original cause.
            while cause.__cause__ and str(cause.__cause__):
                cause = cause.__cause__
            raise CannotRun(f"could not reach a Dask scheduler at {address}: {cause}") from None
        self.exits.enter_context(self.client)

    def lanes(self, left_s: float) -> int:
        """How many batches the cluster can run at once.

        Once a second, this also counts the workers, checks any new one, and renews the *leases*. A
        host ends the run's solvers if its lease is not renewed for LEASE_S seconds.
        """
        if time.monotonic() > self.looked + 1:
            try:
                if self.client.status != "running":
                    raise OSError("the connection is closed")
                workers = self.client.nthreads()
                self.renew(list(workers))
            except OSError as error:
                raise CannotRun(f"lost the Dask scheduler: {error}") from None
            if self.slots and not workers:
                self.say("the cluster has no workers just now; waiting for one")
            self.slots, self.looked = sum(workers.values()), time.monotonic()
            self.places = places_for(self.solver_threads, workers, self.hosts)
        if self.solver_threads == 1:
            return self.slots
        return self.places.total()

    def renew(self, workers: list[str]) -> None:
        if new := sorted(set(workers) - self.checked):
            versions = self.client.run(eval, _VERSION, workers=new, on_error="return")
            for worker, version in versions.items():
                if version != __version__ and not isinstance(version, OSError | KeyError):
                    raise CannotRun(f"{worker} needs compare {__version__}, and has: {version}")
            self.checked.update(new)
        if self.solver_threads != 1:
            self.ask_for_hosts([worker for worker in workers if worker not in self.hosts])
        # We do not wait for the result, because a worker that has just died would delay the renewal
        # of the others' leases.
        self.client.loop.add_callback(self.renew_quietly)

    def ask_for_hosts(self, workers: list[str]) -> None:
        if not workers:
            return
        for worker, host in self.client.run(_this_host, workers=workers, on_error="return").items():
            if isinstance(host, Host):  # A worker that has just died gives an error instead.
                self.hosts[worker] = host
                self.note_cores(host.cores)

    async def renew_quietly(self) -> None:
        with contextlib.suppress(Exception):
            await self.client.run(_renew, self.run_id, on_error="ignore", asynchronous=True)

    def submit(self, jobs: list[Job]) -> Pending:
        worker = next(iter(self.places - Counter(self.placed.values())), None)
        options: dict[str, Any] = {"key": f"compare-{uuid.uuid4().hex}"}
        if worker:
            # Other workers are allowed, so that the batch is not lost if this one dies.
            options |= {"workers": [worker], "allow_other_workers": True}
        try:
            pending: Pending = self.client.submit(_Batch(self.shipment, jobs), **options)
        except Exception as error:
            raise CannotRun(f"lost the Dask scheduler: {error}") from None
        if worker:
            self.placed[pending] = worker
        return pending

    def outcome(self, pending: Any, jobs: list[Job]) -> Outcome:
        self.placed.pop(pending, None)
        try:
            outcome: Outcome = pending.result(timeout=1 + CONNECT_S)
        except (Stopped, TimeoutError):  # The lease ran out, or Dask's worker died with the result.
            return Outcome([], jobs)
        except CompareError:
            raise
        except Exception as error:
            raise CannotRun(f"the cluster failed: {type(error).__name__}: {error}") from None
        return outcome

    def close(self) -> None:
        # If this fails, the hosts stop when their leases run out.
        with contextlib.suppress(Exception):
            if self.client.status == "running":
                self.client.run(_end, self.run_id, on_error="ignore", callback_timeout=1)
        with contextlib.suppress(Exception):
            self.exits.close()


def _restore_environment(before: dict[str, str]) -> None:
    """Undo Dask's changes to our environment variables, which a later run would inherit."""
    for name in os.environ.keys() - before.keys():
        del os.environ[name]
    os.environ.update(before)


async def _try_connecting(address: str) -> None:
    """Test the connection before making a Client, since a Client with wrong TLS settings hangs the
    program's exit.
    """
    from distributed.comm.core import connect
    from distributed.security import Security

    settings = Security().get_connection_args("client")
    line = await connect(address, timeout=CONNECT_S, **settings)
    await line.close()


# This expression gives a host's version of compare. It is sent as text for `eval`, because a host
# without compare could not unpickle a function of ours.
_VERSION = "__import__('compare').__version__"


def _files_to_send(setup: Setup) -> Files:
    """The files that other hosts need: those of a user's function, and those that a command names
    by a relative path."""
    files = {}
    for spec in setup.specs:
        facts = setup.known[spec.label].facts
        for name in facts.files if spec.folder and facts else []:
            if spec.recipe.kind == "function" or not Path(name).is_absolute():
                path = Path(spec.folder, name)
                if path.stat().st_size > MAX_SHIPPED:
                    raise CannotRun(
                        f"{path} is over {MAX_SHIPPED >> 20} MB: install it on each host"
                    )
                files[str(path)] = path.read_bytes()
    return files


# What follows runs in the Dask workers.


class _HostedRun:
    """One run's lanes and files on this host."""

    def __init__(self, run_id: str, setup: Setup, files: Files) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="compare-"))
        for name, content in files.items():
            copy = self.local_path(name)
            copy.write_bytes(content)
            copy.chmod(0o700)
        self.lanes = Lanes(replace(setup, specs=[self.on_this_host(spec) for spec in setup.specs]))
        self.renewed_at = time.monotonic()
        threading.Thread(target=self.watch, args=[run_id], daemon=True).start()

    def local_path(self, path: str) -> Path:
        copy = self.root / path.lstrip("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        return copy

    def on_this_host(self, spec: Spec) -> Spec:
        if not spec.folder:
            return spec
        folder, recipe = self.local_path(spec.folder), spec.recipe
        folder.mkdir(exist_ok=True)
        if recipe.kind == "function" and recipe.target.startswith("/"):
            recipe = recipe._replace(target=f"{self.root}{recipe.target}")
        return replace(spec, recipe=recipe, folder=str(folder))

    def watch(self, run_id: str) -> None:
        while not self.lanes.stop.wait(0.5):
            if time.monotonic() > self.renewed_at + LEASE_S:
                _end(run_id)


_hosted: dict[str, _HostedRun] = {}
_lock = threading.Lock()


class _Batch:
    """A batch as a task for Dask. The jobs are kept inside this object, and not passed as
    arguments, so that Dask does not search thousands of them for futures."""

    def __init__(self, shipment: tuple[str, Setup, Files], jobs: list[Job]) -> None:
        self.shipment, self.jobs = shipment, jobs

    def __call__(self) -> Outcome:
        run_id = self.shipment[0]
        with _lock:
            hosted = _hosted[run_id] = _hosted.get(run_id) or _HostedRun(*self.shipment)
        try:
            return hosted.lanes.run(self.jobs)
        except CompareError as error:
            raise CannotRun(f"on {socket.gethostname()}: {error}") from None


def _this_host() -> Host:
    return Host(socket.gethostname(), machine.cores())


def _renew(run_id: str) -> None:
    if hosted := _hosted.get(run_id):
        hosted.renewed_at = time.monotonic()


def _end(run_id: str) -> None:
    if hosted := _hosted.pop(run_id, None):
        hosted.lanes.close()
        shutil.rmtree(hosted.root, ignore_errors=True)
