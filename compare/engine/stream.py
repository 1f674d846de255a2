"""Collects what a worker reports during a solve, so that it is kept if the solve is killed."""

import math
from collections.abc import Callable
from contextlib import suppress
from io import FileIO

from solvers.worker.thinning import read_point_file
from solvers.worker.wire import Caveats, HeldPoint, Point, Reply


class Stream:
    def __init__(self) -> None:
        self.caveats = ""
        self.points: list[Point] = []
        # These files are kept open, so that they can still be read after the worker has ended.
        self.point_files: list[FileIO] = []
        self.listener: Callable[[Point], None] = lambda point: None

    def add(self, message: Caveats | Point | HeldPoint) -> None:
        if isinstance(message, Caveats):
            self.caveats = message.text
        elif isinstance(message, Point):
            self.points.append(message)
            self.listener(message)
        else:
            # If the file is gone, the solve has ended, and the worker has sent the point itself.
            with suppress(OSError):
                self.point_files.append(FileIO(message.path))

    def end(self, reply: Reply, timeout: float, pace: float, was_asked_to_stop: bool) -> Reply:
        """Finish a solve: return its reply with the points that arrived within the time limit.

        `pace` is the share of the elapsed time that counts, which is less than 1 on a shared core.
        A solution that a program prints when it is asked to stop counts as found at the limit.
        """
        points = self.points
        for file in self.point_files:
            with file:
                points.append(read_point_file(file.readall()))
        self.points, self.point_files = [], []
        latest = timeout if was_asked_to_stop else math.inf
        points = [point._replace(time_s=min(point.time_s * pace, latest)) for point in points]
        in_time = [point for point in points if point.time_s <= timeout]
        return reply._replace(points=tuple(sorted(in_time, key=lambda point: point.time_s)))
