"""Running the `minizinc` program on a problem's files, under limits. No solver's time includes
this.
"""

import contextlib
import json
import os
import resource
import signal
import tempfile
from collections.abc import Callable, Generator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from compare.errors import CannotRun
from compare.readers.streams import MB
from solvers.interop.foreign.programs import ending
from solvers.minizinc.program import (
    FIXED_SEED,
    INSTALL,
    MENDED_GECODE,
    STANDARD_LIBRARY,
    Message,
    error_text,
    executable,
    is_old_gecode,
    usable,
)
from solvers.minizinc.running import MiniZincProcess
from solvers.worker.forking import PR_SET_PDEATHSIG, ask_linux

MAX_FLATZINC = 64 * MB
# The limit on CPU time for compiling one model with one data file, or for verifying a solution.
MAX_SECONDS = 60
MAX_MEMORY = 4096 * MB
LIBRARY = Path(__file__).with_name("library")
TOO_LONG = f"it is longer than the limit for FlatZinc, {MAX_FLATZINC // MB} MB"
CHECK_ONLY = ["--compile", "--fzn", os.devnull, "--no-output-ozn"]

Result = TypeVar("Result")


class CompilerError(Exception):
    """MiniZinc failed. If the cause lies in a file of the problem, `file` and `line` say where."""

    def __init__(self, cause: str, file: str = "", line: int = 0) -> None:
        super().__init__(cause)
        self.cause, self.file, self.line = cause, file, line

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.cause}" if self.file else self.cause


class PastLimit(CompilerError):
    """The model may be valid, but it is too large for our limits."""


class Compiler:
    """Runs MiniZinc in a temporary folder that holds a problem's files. `given` names the files
    that go on MiniZinc's command line.
    """

    def __init__(
        self, files: Mapping[str, bytes], given: Sequence[str], is_random: bool = False
    ) -> None:
        self.seed = FIXED_SEED if is_random else []
        self.temporary = tempfile.TemporaryDirectory(prefix="compare-")
        self.folder = Path(self.temporary.name).resolve()
        self.own = self.folder / "problem"
        for name, content in files.items():
            path = self.own / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        self.given = [str(self.own / name) for name in given]

    def __enter__(self) -> "Compiler":
        return self

    def __exit__(self, *error: object) -> None:
        self.temporary.cleanup()

    def our_library(self) -> list[str]:
        """The options for compiling with `library/`, which keeps our global constraints whole."""
        path = self.folder / "compare.msc"
        about = {"id": "compare", "name": "compare", "version": "1", "executable": "none"}
        path.write_text(json.dumps(about | {"mznlib": str(LIBRARY)}))
        # Chain compression is turned off, since it orders the constraints differently on each run.
        return ["--solver", str(path), "--no-chain-compression"]

    def messages(
        self, options: Sequence[str], first: str = "", last: str = ""
    ) -> Generator[Message, None, None]:
        """Run MiniZinc and yield its messages as they come. `first` and `last` are MiniZinc code to
        put before and after the model.
        """
        before, after = self.folder / "compare_first.mzn", self.folder / "compare_last.mzn"
        before.write_text(first, "utf-8")
        after.write_text(last, "utf-8")
        return self.run([*options, *self.seed, str(before), *self.given, str(after)])

    def flattened(self, library: Sequence[str], last: str) -> tuple[str, list[Message]]:
        """Compile the model, and return the FlatZinc and MiniZinc's messages."""
        flat = self.folder / "compare.fzn"
        options = [*library, "--compile", "--fzn", str(flat), "--no-output-ozn"]
        messages = list(self.messages(options, last=last))
        return flat.read_text("utf-8", "replace"), messages

    def run(self, arguments: Sequence[str]) -> Generator[Message, None, None]:
        environment = os.environ | {"TMPDIR": str(self.folder)}
        process = MiniZincProcess(arguments, preexec_fn=_set_limits, env=environment)
        with contextlib.closing(process):
            errors = []
            for message in process.messages:
                if message["type"] == "error":
                    errors.append(message)
                yield message
            status = process.exit_status()
            if status or errors:
                raise self.failure(status, errors, process.stderr_tail())

    def interface(self, library: Sequence[str]) -> Message:
        """Ask MiniZinc to describe the model. In the reply, `input` and `output` give the types of
        the model's parameters and outputs, and `method` says whether it optimises.
        """
        for message in list(self.messages([*library, "--model-interface-only"])):
            if message["type"] == "interface":
                return message
        raise CompilerError("MiniZinc did not describe the model")

    def types(self, library: Sequence[str]) -> Message:
        """Ask MiniZinc for the type of each declared name. Its reply is JSON on several lines."""
        messages = list(self.messages([*library, "--model-types-only"]))
        text = "".join(message["message"] for message in messages if message["type"] == "text")
        types: Message = json.loads(text)["var_types"]["vars"]
        return types

    def failure(self, status: int, errors: Sequence[Message], stderr_tail: str) -> CompilerError:
        said = " ".join([*map(error_text, errors), stderr_tail])
        if status == -signal.SIGXFSZ:
            return PastLimit(f"compiled, {TOO_LONG}")
        if status == -signal.SIGXCPU:
            return PastLimit(f"compiling it takes longer than the limit of {MAX_SECONDS} s")
        if "bad_alloc" in said or "out of memory" in said.lower():
            return PastLimit(f"compiling it takes more than the limit of {MAX_MEMORY // MB:,} MB")
        if not errors:
            return CompilerError(f"MiniZinc {ending(status)}: {stderr_tail}")
        return CompilerError(self.text_of(errors[0]), *self.place_of(errors[0]))

    def text_of(self, message: Message) -> str:
        return error_text(message).replace(f"{self.own}/", "").removeprefix(": ")

    def place_of(self, message: Message) -> tuple[str, int]:
        """The file and line of the user's code that is nearest to an error, which may itself lie
        deep in a library.
        """
        for step in reversed([*message.get("stack", []), message]):
            location = step.get("location") or {}
            file = Path(location.get("filename", ""))
            if file.is_relative_to(self.own):
                return str(file.relative_to(self.own)), location.get("firstLine", 0)
        return "", 0


def require_minizinc(model: str | Path) -> None:
    if executable() is None:
        raise CannotRun(f"{model} is MiniZinc, which needs that program: {INSTALL}")


def with_any_library(attempt: Callable[[list[str]], Result]) -> Result:
    """Call `attempt` with MiniZinc's standard library. If that fails, try each solver's own
    library, since a model may need one.

    `attempt` is given the options that choose a library, and a solver to go with it. If all
    attempts fail, the first failure is raised.
    """
    solvers = sorted(usable(), key=lambda solver: "cp" not in solver.get("tags", ()))
    libraries = []
    for solver in solvers:
        choice = ["--solver", f"{solver['id']}@{solver['version']}"]
        libraries.append([*choice, *MENDED_GECODE] if is_old_gecode(solver) else choice)
    first_choice = libraries[0][:2] if libraries else []
    failures = []
    for library in [[*first_choice, *STANDARD_LIBRARY], *libraries]:
        try:
            return attempt(library)
        except CompilerError as failure:
            failures.append(failure)
    raise failures[0]


def _set_limits() -> None:
    # If our process dies, MiniZinc gets SIGTERM, which it passes on to its solver. SIGKILL would
    # leave the solver running.
    ask_linux(PR_SET_PDEATHSIG, signal.SIGTERM)
    for kind, most in (
        (resource.RLIMIT_CPU, MAX_SECONDS),
        (resource.RLIMIT_AS, MAX_MEMORY),
        (resource.RLIMIT_FSIZE, MAX_FLATZINC),
        (resource.RLIMIT_CORE, 0),
    ):
        # Setting a limit fails if a lower hard limit is already in force.
        with contextlib.suppress(ValueError):
            resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))
