"""A worker's life: make the solver, then time it on each problem that it is sent."""

import gc
import os
import random
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from time import perf_counter
from typing import Any

from solvers.worker import wire
from solvers.worker.answers import explain
from solvers.worker.bench import Bench, clock_overhead
from solvers.worker.forking import end_as, fork
from solvers.worker.loading import Recipe, describe, describe_options, make
from solvers.worker.wire import Clock, EndOfTurn, Loaded, LoadFailed, Message, Request

# Reading and sending more solutions than this is slow, so the engine's clock is stopped meanwhile.
MANY_SOLUTIONS = 100
# A fork of the worker ends by this signal to ask its parent for a fresh fork.
NEXT_COPY = signal.SIGPROF


def serve(requests: int, replies: int, scratch: str) -> None:
    """Load the solver, and answer the engine's requests until the engine hangs up. `requests` and
    `replies` are the pipes from and to the engine."""
    # The guardian deletes this folder, so a killed worker leaves no files.
    tempfile.tempdir = scratch
    received, send = _receive(requests), partial(_send, replies)
    guardian, first_process = os.getppid(), os.getpid()
    recipe = Recipe(*next(received))
    try:
        with _fewer_collections():
            solver = make(recipe, scratch)
        info = describe(solver, recipe)
    except BaseException as error:
        send(LoadFailed(explain(error), type(error).__name__))
        return
    # This keeps a garbage collection during a solve from scanning every imported module.
    gc.freeze()
    bench = Bench(solver, guardian, send, scratch)
    info["languages"] = list(bench.caller.languages)
    info["floor_s"] = clock_overhead(guardian)
    send(Loaded(info))
    for request in received:
        if request == wire.COPY:
            _become_a_fresh_copy(first_process)
            bench.reset()
        elif request[0] == wire.CHANGE_OPTIONS:
            bench = _with_options(bench, recipe, request[1])
            continue
        else:
            _take_turn(bench, Request(*request))
        send(EndOfTurn(bench.meter.has_background_work(), dict(solver.found), bool(solver.counts)))


def _with_options(bench: Bench, recipe: Recipe, changes: dict[str, str]) -> Bench:
    """A new bench for the solver with changed options, or the old bench if they are refused."""
    try:
        solver = make(recipe, bench.scratch, changes)
        info = describe_options(solver)
    except BaseException as error:
        bench.send(LoadFailed(explain(error), type(error).__name__))
        return bench
    bench.send(Loaded(info))
    return Bench(solver, bench.guardian, bench.send, bench.scratch)


def _take_turn(bench: Bench, request: Request) -> None:
    limit, send = request.limit, bench.send
    if request.seed is not None:
        bench.caller.solver.solver_seed = request.seed
    bench.timeout = request.timeout
    until = perf_counter() + request.seconds
    for place, (key, rest) in enumerate(request.problems):
        if place and perf_counter() > until:
            break
        if not limit:
            send(bench.warm_up(wire.unpack_problem(key, rest)))
            # The warm-up may have imported more modules. Keep the garbage collector from scanning
            # those too.
            gc.freeze()
            continue
        is_large = type(rest) is not bytes or limit > MANY_SOLUTIONS
        if is_large:
            send(Clock.OFF)
        send(bench.solve(wire.unpack_problem(key, rest), limit, place == 0, is_large))


@contextmanager
def _fewer_collections() -> Iterator[None]:
    """Collect garbage less often. Importing a library makes many objects, but little garbage."""
    usual = gc.get_threshold()
    raised = (250_000, *usual[1:])
    gc.set_threshold(*raised)
    try:
        yield
    finally:
        if gc.get_threshold() == raised:  # Otherwise the solver has chosen a threshold of its own.
            gc.set_threshold(*usual)


def _become_a_fresh_copy(first_process: int) -> None:
    """Continue in a new fork of the worker's first process, which has seen no puzzle of the run.

    Only the new fork returns from this call. An earlier fork ends here, and the first process
    waits.
    """
    if os.getpid() != first_process:
        signal.signal(NEXT_COPY, signal.SIG_DFL)
        signal.raise_signal(NEXT_COPY)
    state = random.getstate()
    while child := fork():
        status = os.waitpid(child, 0)[1]
        if os.waitstatus_to_exitcode(status) != -NEXT_COPY:
            end_as(status)
    random.setstate(state)  # A fork reseeds `random`, which would undo a seed that the solver set.


def _send(pipe: int, message: Message) -> None:
    data = wire.pack(wire.encode(message))
    written = os.write(pipe, data)
    while written < len(data):
        written += os.write(pipe, memoryview(data)[written:])


def _receive(pipe: int) -> Iterator[Any]:
    """Yield the engine's messages, and end the worker when the engine closes the pipe."""
    buffer = bytearray()
    while data := os.read(pipe, 1 << 16):
        buffer += data
        yield from wire.unpack(buffer)
    os._exit(0)
