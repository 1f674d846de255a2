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
    """A program, whose `messages` are those of MiniZinc's `--json-stream`."""

    name = "the program"

    def __init__(self, words: Sequence[str], text: str = "", **options: Any) -> None:
        """`text` is its standard input, and the options are those of `subprocess.Popen`."""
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
        """Read messages until one is awaited or they end. They remain in `messages` to be read
        again.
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
        """End the program and its children. MiniZinc passes SIGTERM on to its solver, but not just
        after starting it, so we kill the children ourselves.
        """
        self.popen.send_signal(signal.SIGSTOP)  # so that it starts nothing while we look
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
        # MiniZinc runs in our folder. In the user's, a file of theirs such as circuit.mzn would be
        # included in place of the standard library's.
        super().__init__(words, text, cwd=Path(__file__).parent, **options)


class RunningSearch:
    """Follows a process until it has an answer."""

    def __init__(
        self, process: SolverProcess, read_solution: SolutionReader, is_original: bool
    ) -> None:
        self.process = process
        self.read_solution = read_solution
        self.is_original = is_original  # then a solution ends with the objective's value
        self.status = ""
        self.counters: dict[str, int] = {}

    def close(self) -> None:
        self.process.close()

    def find(self, limit: int) -> Answer:
        """Collect up to `limit` distinct solutions. A solver may repeat one, so we do
        the counting.
        """
        found: dict[tuple[Any, ...], None] = {}
        for solution in self.solutions():
            found[solution] = None
            # If only one solution is wanted, the solver stops by itself and then prints its
            # counters.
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
        """Yield the solutions. A program that fails is stopped at once, so that it
        slows no other.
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
