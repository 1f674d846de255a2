"""A worker's life: make the solver, then time it on each problem that it is sent."""

import gc
import os
import random
import signal
import tempfile
from collections.abc import Iterator
from time import perf_counter
from typing import Any

from solvers.worker.answers import explain
from solvers.worker.bench import Bench, floor
from solvers.worker.forking import end_as, fork
from solvers.worker.loading import Recipe, describe, make
from solvers.worker.usage import Meter
from solvers.worker.wire import COPY, OFF_THE_CLOCK, Packed, pack, unpack, unpack_problem

MANY_SOLUTIONS = 100  # more take a while to read and to send
USED_UP = signal.SIGPROF  # by this a copy ends, to ask for the next


def serve(requests: int, replies: int, scratch: str) -> None:
    def send(message: object) -> None:
        data = memoryview(pack(message))
        while data:
            data = data[os.write(replies, data) :]

    def work(
        limit: int, seconds: float, batch: list[Packed], timeout: float = 0, seed: int | None = None
    ) -> None:
        if seed is not None:
            solver.solver_seed = seed
        until, bench.timeout = perf_counter() + seconds, timeout
        for place, (key, givens) in enumerate(batch):
            if place and perf_counter() > until:
                break
            if not limit:
                send(tuple(bench.warm_up(unpack_problem(key, givens))))
                gc.freeze()  # it may have imported more
                continue
            if large := type(givens) is not bytes or limit > MANY_SOLUTIONS:
                send(OFF_THE_CLOCK)
            problem = unpack_problem(key, givens)
            send(tuple(bench.solve(problem, limit, not place, large)))

    tempfile.tempdir = scratch  # so that a worker that is killed leaves no files
    messages, guardian, original = _receive(requests), os.getppid(), os.getpid()
    recipe = Recipe(*next(messages))
    try:
        solver = make(recipe, scratch)
        facts = describe(solver, recipe)
    except BaseException as error:
        send(("failed", explain(error), type(error).__name__))
        return
    gc.freeze()  # so that a collection during a solve does not walk every imported module
    bench = Bench(solver, guardian, send, scratch)
    facts |= {"takes_seed": solver.takes_seed is True, "languages": list(bench.languages)}
    send(("ready", facts | {"floor_s": floor(guardian)}))
    for request in messages:
        if request == COPY:
            _become_a_fresh_copy(original)
            bench.meter, bench.caveats = Meter(guardian), ""
        else:
            work(*request)
        learned = {"found": dict(solver.found), "counts": bool(solver.counts)}
        send({"company": bench.meter.has_company(), **learned})


def _become_a_fresh_copy(original: int) -> None:
    """Return in a new fork of the original worker, which has seen no puzzle of the run."""
    if os.getpid() != original:
        signal.signal(USED_UP, signal.SIG_DFL)
        signal.raise_signal(USED_UP)
    state = random.getstate()
    while child := fork():
        status = os.waitpid(child, 0)[1]
        if os.waitstatus_to_exitcode(status) != -USED_UP:
            end_as(status)
    random.setstate(state)  # a fork would undo the solver's seed


def _receive(requests: int) -> Iterator[Any]:
    buffer = bytearray()
    while data := os.read(requests, 1 << 16):
        buffer += data
        yield from unpack(buffer)
    os._exit(0)
