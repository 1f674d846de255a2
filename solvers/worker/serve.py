"""A worker's life: make the solver, then time it on each puzzle that it is sent."""

import gc
import os
from collections.abc import Iterator
from time import perf_counter
from typing import Any

from solvers.loading import Recipe, describe, make
from solvers.puzzle import Board, Puzzle
from solvers.worker.bench import Bench, explain, floor
from solvers.worker.wire import pack, unpack


def serve(requests: int, replies: int, scratch: str) -> None:
    def send(message: object) -> None:
        data = pack(message)
        while data:
            data = data[os.write(replies, data) :]

    messages = _receive(requests)
    recipe = Recipe(*next(messages))
    try:
        solver = make(recipe, scratch)
        facts = describe(solver, recipe)
    except BaseException as error:
        send(("failed", explain(error)))
        return
    gc.freeze()  # so that a collection during a solve does not walk every imported module
    bench = Bench(solver)
    send(("ready", facts | {"floor_s": floor()}))
    for limit, seconds, batch in messages:
        until = perf_counter() + seconds
        for place, (box, givens) in enumerate(batch):
            if place and perf_counter() > until:
                break
            puzzle = Puzzle(Board.of_box(box), givens)
            send(tuple(bench.solve(puzzle, limit, not place) if limit else bench.warm_up(puzzle)))
        send(None)


def _receive(requests: int) -> Iterator[Any]:
    buffer = bytearray()
    while data := os.read(requests, 1 << 16):
        buffer += data
        yield from unpack(buffer)
    os._exit(0)
