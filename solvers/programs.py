"""Any program as a solver: started for each puzzle, or kept running on a pipe."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import tty
from pathlib import Path

from solvers.contract import Answer, SolverFault
from solvers.foreign import Foreign
from solvers.puzzle import Grid, Puzzle, parse_grid

NO_SOLUTION = re.compile(
    r"\b(no solutions?|unsolvable|not solvable|impossible|not possible|unsat\w*|infeasible)\b"
    r"|^\W*((solutions?|answer|result)\W+)?none\W*$",
    re.IGNORECASE | re.MULTILINE,
)


class Program(Foreign):
    def __init__(self, command: str) -> None:
        self.words = shlex.split(command)
        program = shutil.which(self.words[0])
        if program is None:
            hint = f"; try ./{self.words[0]}" if os.access(self.words[0], os.X_OK) else ""
            raise SolverFault(f"there is no program {self.words[0]} that can be run{hint}")
        self.files = [program, *(word for word in self.words[1:] if _is_file(word))]

    def pose(self, puzzle: Puzzle) -> str:
        return str(puzzle)


class Command(Program):
    """`cmd:COMMAND`. The puzzle is on standard input, and in `{puzzle}` and `{file}`."""

    def __init__(self, command: str, scratch: str) -> None:
        super().__init__(command)
        self.file = Path(scratch, "puzzle.txt")

    def pose(self, puzzle: Puzzle) -> str:
        self.file.write_text(f"{puzzle}\n")
        return str(puzzle)

    def call(self, question: str, limit: int) -> subprocess.CompletedProcess[bytes]:
        words = [
            word.replace("{puzzle}", question).replace("{file}", str(self.file))
            for word in self.words
        ]
        return subprocess.run(words, input=f"{question}\n".encode(), capture_output=True)

    def interpret(
        self, puzzle: Puzzle, question: str, reply: subprocess.CompletedProcess[bytes]
    ) -> Answer:
        output, complaint = (text.decode(errors="replace") for text in (reply.stdout, reply.stderr))
        # Many programs exit with 1 for "no solution", and SAT solvers with 10 or 20.
        answer = read_answer(puzzle, output) if reply.returncode >= 0 else None
        if answer and not (reply.returncode and any(0 in grid for grid in answer.solutions)):
            return answer
        last_words = (complaint.strip() or output.strip() or "(nothing)").splitlines()[-1]
        hint = " (no shell is involved)" if {"<", ">", "|", "&&"} & set(self.words) else ""
        ended = ending(reply.returncode)
        raise SolverFault(f"{ended} without an answer{hint}; it said: {last_words}")


class Pipe(Program):
    """`pipe:COMMAND`. A line in, a line out."""

    def __init__(self, command: str) -> None:
        super().__init__(command)
        self.start()

    def start(self) -> None:
        # Its output is a terminal, so that a program that never flushes still sends each line.
        ours, theirs = os.openpty()
        tty.setraw(theirs)
        self.process = subprocess.Popen(self.words, stdin=subprocess.PIPE, stdout=theirs, bufsize=0)
        os.close(theirs)
        self.output = os.fdopen(ours, "rb")

    def pose(self, puzzle: Puzzle) -> str:
        if self.output.closed:
            self.start()
        return f"{puzzle}\n"

    def call(self, question: str, limit: int) -> bytes:
        assert self.process.stdin is not None
        try:
            self.process.stdin.write(question.encode())
            while (line := self.output.readline()).isspace():
                pass
            return line
        except OSError:  # how both ends say that the program is gone
            return b""

    def interpret(self, puzzle: Puzzle, question: str, reply: bytes) -> Answer:
        line = reply.decode(errors="replace").strip()
        if answer := read_answer(puzzle, line):
            return answer
        # It is gone or out of step, so the next puzzle gets a new one.
        if reply:
            self.process.kill()
        status = self.process.wait()
        self.output.close()
        raise SolverFault(f"unreadable line: {line}" if reply else f"the program {ending(status)}")


def read_answer(puzzle: Puzzle, output: str) -> Answer | None:
    """The last full grid in a program's output, else its word that there is none, else any grid.

    Programs often print the puzzle before its solution, or before "no solution".
    """
    grids = _grids(output, puzzle.board.size)
    said_none = NO_SOLUTION.search(output)
    full = [grid for grid in grids if 0 not in grid and not (said_none and grid == puzzle.givens)]
    if said_none and not full:
        return Answer([], True)
    tried = full or [grid for grid in grids if grid != puzzle.givens]
    return Answer(tried[-1:], False) if tried else None


def _grids(output: str, size: int) -> list[Grid]:
    grids: list[Grid] = []
    rows: list[Grid] = []
    for line in [*re.sub(r"\x1b\[[0-9;]*m", "", output).splitlines(), "the end"]:
        words = re.findall(r"[0-9A-Za-z.]+", line)
        # A line may start with a label, and a row with its name.
        readings = [_cells(some, size) for some in (words, words[1:], words[2:])]
        readings += [parse_grid(w) for word in words for w in (word, word.removesuffix("."))]
        whole = [cells for cells in readings if len(cells) == size * size and 255 not in cells]
        row = [cells for cells in readings[:2] if len(cells) == size and 255 not in cells]
        if row and not whole:
            rows.append(row[0])
        elif words:
            tall = size + 1 if len(rows) % size and len(rows) % (size + 1) == 0 else size  # headed
            grids += [b"".join(rows[end - size : end]) for end in range(tall, len(rows) + 1, tall)]
            grids += whole[-1:]
            rows = []
    return grids


def _cells(words: list[str], size: int) -> Grid:
    if len(words) in (size, size * size) and all(re.fullmatch(r"\d\d?", word) for word in words):
        return bytes(map(int, words))
    return parse_grid("".join(words))


def ending(status: int) -> str:
    """How a process ended, given `Popen.returncode`."""
    if status >= 0:
        return f"exited with status {status}"
    names = {number.value: number.name for number in signal.Signals}
    return f"was killed by {names.get(-status, f'signal {-status}')}"


def _is_file(word: str) -> bool:
    return len(word) < 255 and Path(word).is_file()
