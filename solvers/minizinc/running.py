"""Runs a program on one problem, reads its messages, and turns them into an answer."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from solvers.contract import Answer, Report, SolverFault
from solvers.interop.foreign.programs import ending
from solvers.minizinc.program import Message, error_text, message_of, required_executable
from solvers.worker.family import Family

ENDS = ("ALL_SOLUTIONS", "OPTIMAL_SOLUTION", "UNSATISFIABLE")  # statuses of a finished search
COUNTERS = ("nodes", "failures", "propagations", "restarts")

# A function that reads a solution from a message's `output`, which has a text for each section.
SolutionReader = Callable[[Mapping[str, Any]], tuple[Any, ...]]


class SolverProcess:
    """A running program, whose output is read as `messages` in the form of `--json-stream`."""

    name = "the program"

    def __init__(self, words: Sequence[str], text: str = "", **options: Any) -> None:
        """Start the program with `text` as its standard input. `options` go to `Popen`."""
        self.complaints = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        with tempfile.TemporaryFile() as given:
            given.write(text.encode())
            given.seek(0)
            self.popen = subprocess.Popen(
                words,
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=self.complaints,
                encoding="utf-8",
                errors="replace",
                **options,
            )
        assert self.popen.stdout
        self.lines = self.popen.stdout
        self.messages: Iterator[Message] = map(message_of, self.lines)

    def wait_for(self, is_awaited: Callable[[Message], bool]) -> list[Message]:
        """Read and return the messages up to the first that `is_awaited` accepts, or to the end.

        They remain in `messages`, to be read again.
        """
        early = []
        for message in self.messages:
            early.append(message)
            if is_awaited(message):
                break
        self.messages = chain(early, self.messages)
        return early

    def exit_status(self) -> int:
        return self.popen.wait()

    def stderr_tail(self) -> str:
        self.complaints.seek(0)
        log = self.complaints.read().rpartition("SOLVING PHASE")[2]
        return " ".join(log.split())[-300:]

    def close(self) -> None:
        if self.complaints.closed:
            return
        with self.popen, self.complaints:
            if self.popen.poll() is None:
                self.stop()

    def stop(self) -> None:
        """End the program and its children.

        MiniZinc passes SIGTERM on to its solver, but fails to if it has only just started the
        solver. So we kill the children ourselves.
        """
        # Pause the program, so that it starts no new child while we list its children.
        self.popen.send_signal(signal.SIGSTOP)
        with suppress(ChildProcessError):
            os.waitpid(self.popen.pid, os.WUNTRACED)  # The signal takes a moment to stop it.
        children = Family(self.popen.pid).members()
        for child in children:
            with suppress(OSError):
                os.kill(child, signal.SIGKILL)
        self.popen.terminate()
        self.popen.send_signal(signal.SIGCONT)
        with suppress(subprocess.TimeoutExpired):
            self.popen.communicate(timeout=2)
        self.popen.kill()


class MiniZincProcess(SolverProcess):
    name = "MiniZinc"

    def __init__(self, arguments: Sequence[str], text: str = "", **options: Any) -> None:
        """Start MiniZinc. `text` is a model or part of one, and is given on standard input."""
        words = [required_executable(), "--json-stream", *arguments]
        if text:
            words.append("--input-from-stdin")
        # MiniZinc runs in this package's folder. If it ran in the user's folder, a file of theirs
        # such as circuit.mzn would be included in place of the standard library's.
        super().__init__(words, text, cwd=Path(__file__).parent, **options)


class RunningSearch:
    """Reads the messages of a running solver, and turns them into an answer."""

    def __init__(
        self, process: SolverProcess, read_solution: SolutionReader, is_original: bool
    ) -> None:
        self.process = process
        self.read_solution = read_solution
        # An original's solution ends with the objective's value, if there is an objective.
        self.is_original = is_original
        self.status = ""
        self.counters: dict[str, int] = {}

    def close(self) -> None:
        self.process.close()

    def find(self, limit: int) -> Answer:
        """Collect up to `limit` distinct solutions.

        We count them ourselves, since a solver may print one solution twice.
        """
        found: dict[tuple[Any, ...], None] = {}
        for solution in self.solutions():
            found[solution] = None
            # If only one solution is wanted, we read on to the end, since the solver then stops by
            # itself and prints its counters.
            if limit > 1 and len(found) == limit:
                break
        if len(found) >= limit:
            return Answer(list(found)[:limit], False, self.counters)
        return self.final_answer(list(found))

    def optimise(self, report: Report) -> Answer:
        for solution in self.solutions():
            if self.is_original:
                report(solution, objective=solution[-1])
            else:
                report(solution)
        return self.final_answer([])

    def final_answer(self, found: list[tuple[Any, ...]]) -> Answer:
        if self.status in ENDS:
            return Answer(found, True, self.counters)
        note = f"it ended with {self.status or 'no status'}"
        return Answer(found, False, self.counters, note=note)

    def solutions(self) -> Iterator[tuple[Any, ...]]:
        """Yield the solutions.

        A program that fails is stopped at once, so that it does not slow the other solvers down.
        """
        try:
            yield from self.read_messages()
        except SolverFault:
            self.close()
            raise

    def read_messages(self) -> Iterator[tuple[Any, ...]]:
        errors = []
        found = False
        for message in self.process.messages:
            if message["type"] == "solution":
                found = True
                yield self.read_solution(message["output"])
            elif message["type"] == "status":
                self.status = message["status"]
            elif message["type"] == "error":
                errors.append(error_text(message))
            elif message["type"] == "statistics":
                self.count(message["statistics"])
        exit_status = self.process.exit_status()
        if exit_status or errors or self.status == "ERROR":
            said = " ".join(errors) or self.process.stderr_tail()
            raise SolverFault(f"{self.process.name} {ending(exit_status)}: {said}")
        if found and self.status == "UNSATISFIABLE":
            raise SolverFault("it printed a solution, and said that there is none")

    def count(self, statistics: Mapping[str, Any]) -> None:
        for key in COUNTERS:
            with suppress(KeyError, ValueError, TypeError):
                self.counters[key] = int(statistics[key])
