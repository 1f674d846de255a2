"""The process that runs a user's script, or reads a file that CP-SAT exported.

It finds its requests in a folder, and writes a reply there for each: what was asked for, or a text
that says what went wrong. Both are marshalled plain values.
"""

import marshal
import os
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from solvers.contract import SolverFault
from solvers.cpsat.loading import read_exported
from solvers.imported.exporting import export
from solvers.imported.first_solve import Solve
from solvers.imported.lines import is_the_users
from solvers.imported.running import Call, models_of
from solvers.imported.users_problem import first_broken, rebuilt
from solvers.worker.forking import end_as, fork
from solvers.worker.guardian import guard


def main(folder: str) -> None:
    guard(lambda scratch: serve(Path(folder), scratch))


def serve(folder: Path, scratch: str) -> None:
    """Each request gets a process of its own, so that no run of a script affects the next."""
    os.environ["TMPDIR"] = scratch
    for number, (kind, *arguments) in enumerate(marshal.loads((folder / "requests").read_bytes())):
        child = fork()
        if not child:
            os._exit(answer(REQUESTS[kind], arguments, folder / f"reply{number}"))
        status = os.waitpid(child, 0)[1]
        if status:
            end_as(status)


def answer(work: Callable[..., Any], arguments: list[Any], path: Path) -> int:
    """Returns the exit status."""
    try:
        reply = work(*arguments)
    except BaseException as error:  # sys.exit too
        reply = cause_of(error, path.with_name("said"))
    draft = path.with_suffix(".draft")
    draft.write_bytes(marshal.dumps(reply, 4))
    draft.rename(path)
    return int(isinstance(reply, str))


def cause_of(error: BaseException, said: Path) -> str:
    """With the last line of the user's own that it came through, and not one of a library's."""
    if isinstance(error, SolverFault):
        return str(error)
    own = [f for f in traceback.extract_tb(error.__traceback__) if is_the_users(f.filename)]
    where = f"{Path(own[-1].filename).name}, line {own[-1].lineno}: " if own else ""
    if isinstance(error, SystemExit):
        last_words = [*said.read_text(errors="replace").splitlines()[-1:], error.code]
        why = next((words for words in last_words if isinstance(words, str)), "")
        return f"{where}it exited before it solved anything. {why}".strip()
    return f"{where}{type(error).__name__}: {error}"


def exported(solve: Solve) -> tuple[Any, ...]:
    try:
        return tuple(export(solve))
    except ValueError as error:
        raise SolverFault(str(error)) from None


def run(call: tuple[Any, ...]) -> list[tuple[Any, ...]]:
    return models_of(Call(*call), exported)


def read(data: bytes) -> list[tuple[Any, ...]]:
    return [exported(Solve(read_exported(data)))]


def verify(files: dict[str, bytes], about: dict[str, Any], solutions: list[Any]) -> list[Any]:
    return [
        broken and (broken.number, broken.line and tuple(broken.line), broken.places)
        for broken in first_broken(rebuilt(files, about), solutions)
    ]


REQUESTS: dict[str, Callable[..., Any]] = {"run": run, "read": read, "verify": verify}
