"""What a worker says of a solve while it lasts. That is kept, however the solve ends."""

import math
from collections.abc import Callable
from contextlib import suppress
from io import FileIO
from typing import Any

import psutil

from compare.engine.process import Process
from solvers.worker.progress import on_shelf
from solvers.worker.wire import CAVEATS, POINT, Point, Reply

LAST_WORD_S = 1.0  # for a program to print its best solution, as in the competitions


class Stream:
    def __init__(self) -> None:
        self.caveats = ""
        self.points: list[Point] = []
        self.shelves: list[FileIO] = []
        self.asked_to_stop = False
        self.listener: Callable[[Point], None] = lambda point: None

    def hear(self, kind: str, content: Any) -> None:
        if kind == CAVEATS:
            self.caveats = content
        elif kind == POINT:
            self.points.append(point := Point(*content))
            self.listener(point)
        else:
            with suppress(OSError):  # the solve is over, and its last point is on the way
                self.shelves.append(FileIO(content))

    def ask_to_stop(self, process: Process) -> bool:
        """Send SIGTERM to the programs that the solver has started. Were there any?"""
        for member in process.tree():
            with suppress(psutil.Error):
                if member.cmdline() not in ([], process.guardian.args):  # not a fork of the worker
                    member.terminate()
                    self.asked_to_stop = True
        return self.asked_to_stop

    def end(self, reply: Reply, timeout: float, pace: float) -> Reply:
        """The reply with the points that came in time. A program's last word counts at the limit.

        `pace` is the share of the time that counts, which is less than 1 on a shared core.
        """
        points = self.points
        for shelf in self.shelves:
            with shelf:
                points.append(on_shelf(shelf.readall()))
        latest = timeout if self.asked_to_stop else math.inf
        points = [point._replace(time_s=min(point.time_s * pace, latest)) for point in points]
        self.points, self.shelves, self.asked_to_stop = [], [], False
        in_time = [point for point in points if point.time_s <= timeout]
        return reply._replace(points=tuple(sorted(in_time, key=lambda point: point.time_s)))
