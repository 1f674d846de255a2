"""A worker's life: make the solver, then time it on each puzzle that it is sent."""

import gc
import hashlib
import inspect
import os
import pkgutil
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter
from typing import Any

from solvers.contract import Foreign, Solver
from solvers.function import Function
from solvers.programs import Command, Pipe
from solvers.puzzle import Board, Puzzle
from solvers.worker.bench import Bench, explain, floor
from solvers.worker.wire import Recipe, pack, unpack


def serve(requests: int, replies: int, scratch: str) -> None:
    def send(message: object) -> None:
        data = pack(message)
        while data:
            data = data[os.write(replies, data) :]

    messages = _receive(requests)
    recipe = Recipe(*next(messages))
    try:
        solver = _make(recipe, scratch)
        facts = _describe(solver, recipe)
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


def _make(recipe: Recipe, scratch: str) -> Solver | Foreign:
    if recipe.kind == "cmd":
        return Command(recipe.target, scratch)
    if recipe.kind == "pipe":
        return Pipe(recipe.target)
    if recipe.kind == "function":
        return Function(*recipe.target.rsplit(":", 1))
    solver: Solver = pkgutil.resolve_name(recipe.target)(**recipe.options)
    return solver


def _describe(solver: Solver | Foreign, recipe: Recipe) -> dict[str, Any]:
    files = solver.files if isinstance(solver, Foreign) else [inspect.getfile(type(solver))]
    digests = sorted(hashlib.sha256(Path(file).read_bytes()).digest() for file in files)
    version = ""
    if recipe.library:
        from importlib import metadata  # slow to import, and a restart should be quick

        version = f"{recipe.library} {metadata.version(recipe.library)}"
    return {
        "version": version,
        "digest": hashlib.sha256(b"".join(digests)).hexdigest()[:12],
        "files": files,
        "counts": bool(solver.counts),
        "deterministic": bool(solver.deterministic),
    }
