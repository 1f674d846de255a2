"""The adapters for Sudoku programs: one started for each puzzle, or one kept running on a pipe."""

import contextlib
import os
import select
import shlex
import shutil
import signal
import subprocess
import tty
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from solvers.contract import Answer, Solver, SolverFault
from solvers.interop.foreign.printed import read_answer, uncoloured
from solvers.interop.foreign.probing import KnownRules
from solvers.interop.foreign.shapes import SHAPES, score
from solvers.options import read_threads
from solvers.problems.board import Board, Grid
from solvers.problems.grids import Puzzle
from solvers.sources import with_imports

# Many programs exit with 1 for "no solution", and SAT solvers with 10 and 20.
ANSWER_CODES = (0, 1, 10, 20)
# After an answer, we wait this long, untimed, to see whether the program prints an extra line.
SECOND_LINE_S = 0.025
# After a program has said "no solution" in a single line this often, we stop waiting for a second
# line.
TRUSTED_AFTER = 8
OUT_OF_STEP = "out of step: a pipe: program must print exactly one line for each puzzle"

# The ways to write a puzzle for a `cmd:` program, in the order in which they are tried.
LAYOUTS: dict[str, Callable[[Grid, int], str]] = {
    "line": SHAPES["line"],
    "zeros": SHAPES["zeros"],
    "rows": lambda *grid: "\n".join(" ".join(map(str, row)) for row in SHAPES["rows"](*grid)),
    "lines of zeros": lambda *grid: "\n".join(SHAPES["lines"](*grid)).replace(".", "0"),
    "lines": lambda *grid: "\n".join(SHAPES["lines"](*grid)),
}


class Program(Solver):
    """The base of the adapters that run a user's command. It finds the program and its files."""

    counts = deterministic = False

    def __init__(self, command: str) -> None:
        self.words = shlex.split(command)
        declared = {"knows": "", "threads": "1"}
        while len(self.words) > 1 and self.words[0].startswith(("knows=", "threads=")):
            key, _, text = self.words.pop(0).partition("=")
            declared[key] = text
        self.known_rules = KnownRules(self, declared["knows"])
        self.threads = read_threads(declared["threads"])
        self.takes_seed = "{seed}" in command
        program = shutil.which(self.words[0])
        if program is None:
            hint = f"; try ./{self.words[0]}" if os.access(self.words[0], os.X_OK) else ""
            raise SolverFault(f"there is no program {self.words[0]} that can be run{hint}")
        self.files = [program, *(word for word in self.words[1:] if _is_file(word))]
        for script in [Path(file) for file in self.files if file.endswith(".py")]:
            self.files += map(str, with_imports(script, [script.parent])[1:])

    def supports(self, board: Board) -> bool:
        if board.regions:  # A line of cells cannot say where a jigsaw's regions are.
            return False
        self.known_rules.require(board)
        return True

    def filled(self, **values: object) -> list[str]:
        """The command's words, with `{seed}`, `{threads}` and each name in `values` filled in."""
        words = self.words
        values |= {"seed": self.solver_seed or 0, "threads": self.threads}
        for name, value in values.items():
            words = [word.replace(f"{{{name}}}", str(value)) for word in words]
        return words


class Command(Program):
    """`cmd:COMMAND`. The puzzle is on standard input, and in `{puzzle}` and `{file}`."""

    passes = ()
    forms = ("classic", "units")

    def __init__(self, command: str, scratch: str) -> None:
        super().__init__(command)
        self.file = Path(scratch, "puzzle.txt")
        self.layout = "line"

    def rehearse(self, puzzle: Puzzle) -> None:
        """Find the layout in which the program solves an easy puzzle, or else use "line"."""
        for layout in LAYOUTS:
            self.layout = layout
            output = self.solve(self.before_solve(puzzle), 1).stdout.decode(errors="replace")
            answer = read_answer(puzzle, output)
            if answer and answer.solutions and score(puzzle, answer.solutions[0]) == 1:
                self.found = {"takes": self.layout}
                return
        self.layout = "line"

    def before_solve(self, puzzle: Puzzle) -> str:
        question = LAYOUTS[self.layout](puzzle.givens, puzzle.board.size)
        self.file.write_text(f"{question}\n")
        return question

    def solve(self, question: str, limit: int) -> Any:
        words = self.filled(puzzle=question, file=self.file)
        return subprocess.run(words, input=f"{question}\n".encode(), capture_output=True)

    def after_solve(self, puzzle: Puzzle, reply: subprocess.CompletedProcess[bytes]) -> Answer:
        output, complaint = (text.decode(errors="replace") for text in (reply.stdout, reply.stderr))
        failed = reply.returncode not in ANSWER_CODES
        answer = read_answer(puzzle, output, failed) if reply.returncode >= 0 else None
        if answer and not (reply.returncode and any(0 in grid for grid in answer.solutions)):
            return answer
        last_output = (complaint.strip() or output.strip() or "(nothing)").splitlines()[-1]
        hint = " (no shell is involved)" if {"<", ">", "|", "&&"} & set(self.words) else ""
        ended = ending(reply.returncode)
        raise SolverFault(f"{ended} without an answer{hint}; it said: {uncoloured(last_output)}")


class Pipe(Program):
    """`pipe:COMMAND`. A line in, a line out.

    An extra line would be taken for the next puzzle's answer, and every later answer would be off
    by one. So a program that prints an extra line gets an error that says so, and is started again.
    """

    passes = ()
    forms = ("classic", "units")

    def __init__(self, command: str) -> None:
        super().__init__(command)
        self.previous: Puzzle | None = None
        self.trusted = 0  # how often the program has said "no solution" with no second line
        self.note = ""
        self.start()

    def start(self) -> None:
        # The program writes to a pseudo-terminal, so that it sends each line even if it never
        # flushes.
        self.output, theirs = os.openpty()
        tty.setraw(theirs)
        words = self.filled()
        self.process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=theirs, bufsize=0)
        os.close(theirs)
        self.unread = b""
        self.running = True

    def stop(self, kill: bool) -> int:
        if kill:
            self.process.kill()
        status = self.process.wait()
        self.running = False
        self.previous = None
        os.close(self.output)
        return status

    def has_more(self, seconds: float = 0) -> bool:
        """Whether the program has printed more since its last answer. Waits up to `seconds`."""
        with contextlib.suppress(OSError):
            while not self.unread.strip() and select.select([self.output], [], [], seconds)[0]:
                data = os.read(self.output, 1 << 16)
                if not data:
                    break
                self.unread += data
        return bool(self.unread.strip())

    def before_solve(self, puzzle: Puzzle) -> bytes:
        late = self.running and self.previous is not None and self.has_more()
        self.note = f"before this puzzle it was {OUT_OF_STEP}" if late else ""
        has_new_seed = self.running and self.process.args != self.filled()
        if late or has_new_seed:
            self.stop(kill=True)
        if not self.running:
            self.start()
        return f"{puzzle}\n".encode()

    def solve(self, question: bytes, limit: int) -> Any:
        assert self.process.stdin is not None
        data = b""
        try:
            self.process.stdin.write(question)
            while b"\n" not in data:
                more = os.read(self.output, 1 << 16)
                if not more:
                    break
                data = (data + more).lstrip()
        except OSError:  # both writing and reading raise this once the program has ended
            pass
        return data

    def after_solve(self, puzzle: Puzzle, reply: bytes) -> Answer:
        if not reply:
            raise SolverFault(f"the program {ending(self.stop(kill=False))}")
        first, _, self.unread = reply.partition(b"\n")
        line = first.decode(errors="replace").strip()
        answer = read_answer(puzzle, line)
        grid = answer.solutions[0] if answer and answer.solutions else None
        # A grid's givens show whether it answers this puzzle or the previous one. Any other line
        # could belong to either, so after it we wait to see whether more output follows.
        stale = grid and self.previous and not _fits(grid, puzzle) and _fits(grid, self.previous)
        listen = not answer or (grid is None and self.trusted < TRUSTED_AFTER)
        if stale or self.has_more(SECOND_LINE_S if listen else 0):
            self.stop(kill=True)
            raise SolverFault(OUT_OF_STEP)
        if not answer:
            self.stop(kill=True)
            raise SolverFault(f"unreadable line: {uncoloured(line)} (or it is {OUT_OF_STEP})")
        self.previous = puzzle
        if listen:
            self.trusted += 1
        answer.note = self.note
        return answer


def _fits(grid: Sequence[int], puzzle: Puzzle) -> bool:
    """Whether a grid keeps a puzzle's givens."""
    pairs = zip(puzzle.givens, grid, strict=False)
    return len(grid) == len(puzzle.givens) and all(given in (0, cell) for given, cell in pairs)


def ending(status: int) -> str:
    """How a process ended, given `Popen.returncode`."""
    if status >= 0:
        return f"exited with status {status}"
    names = {number.value: number.name for number in signal.Signals}
    return f"was killed by {names.get(-status, f'signal {-status}')}"


def _is_file(word: str) -> bool:
    return len(word) < 255 and Path(word).is_file()
