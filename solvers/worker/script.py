"""The process that runs a user's script, or reads a file that CP-SAT exported.

It finds its requests in a folder, and writes a reply there for each: what was asked for, or a text
that says what went wrong. Both are marshalled plain values.
"""

import contextlib
import marshal
import os
import signal
import threading
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from solvers.contract import SolverFault
from solvers.cpsat.loading import read_exported
from solvers.interop.importers import by_constraint
from solvers.interop.importers.exporting import export
from solvers.interop.importers.first_solve import SolveCall
from solvers.interop.importers.lines import is_the_users
from solvers.interop.importers.running import ScriptCall, models_of
from solvers.interop.importers.users_problem import first_broken, rebuilt
from solvers.worker.forking import end_as, fork
from solvers.worker.guardian import guard


def main(folder: str) -> None:
    guard(lambda scratch: serve(Path(folder), scratch))


def serve(folder: Path, scratch: str) -> None:
    """Answer the requests in a folder. Each gets a process of its own, so that one run of a script
    cannot affect the next."""
    os.environ["TMPDIR"] = scratch
    for number, (kind, *arguments) in enumerate(marshal.loads((folder / "requests").read_bytes())):
        child = fork()
        if not child:
            reply = ReplyFile(folder / f"reply{number}")
            reply.send(partial(REQUESTS[kind], reply, *arguments))
        status = os.waitpid(child, 0)[1]
        if status:
            end_as(status)


class ReplyFile:
    """The reply to one request. Sending it ends the process, so no more of a user's code runs."""

    def __init__(self, path: Path) -> None:
        self.path, self.process = path, os.getpid()

    def send(self, work: Callable[[], Any]) -> NoReturn:
        try:
            reply = work()
        except BaseException as error:  # This also catches a script's call of sys.exit.
            reply = cause_of(error, self.path.with_name("said"))
        draft = self.path.with_suffix(f".{os.getpid()}.{threading.get_ident()}")
        draft.write_bytes(marshal.dumps(reply, 4))
        draft.rename(self.path)
        # If the script has forked and we are the child, kill its first process, which would
        # otherwise go on waiting for us.
        if os.getpid() != self.process:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.process, signal.SIGKILL)
        os._exit(int(isinstance(reply, str)))


def cause_of(error: BaseException, said: Path) -> str:
    """The error in words, with the last line of the user's own code that it passed through."""
    if isinstance(error, SolverFault):
        return str(error)
    own = [f for f in traceback.extract_tb(error.__traceback__) if is_the_users(f.filename)]
    where = f"{Path(own[-1].filename).name}, line {own[-1].lineno}: " if own else ""
    if isinstance(error, SystemExit):
        why = error.code
        # An argument parser exits with a number, after it has printed the reason.
        if not isinstance(why, str):
            why = " ".join(said.read_text(errors="replace").splitlines()[-2:])
        return f"{where}it exited before it solved anything. {why}".strip()
    cause = f"{where}{type(error).__name__}: {error}"
    if isinstance(error, EOFError):
        cause += ". A script gets no standard input; give it arguments, as in --model 'file.py 8'"
    if isinstance(error, ModuleNotFoundError):
        cause += ". If the script has an environment of its own, name it, as in file.py@.venv"
    return cause


def exported(solve: SolveCall) -> tuple[Any, ...]:
    try:
        return tuple(export(solve))
    except ValueError as error:
        raise SolverFault(str(error)) from None


def run(reply: ReplyFile, call: tuple[Any, ...]) -> list[tuple[Any, ...]]:
    first = threading.Lock()

    def taken(solve: SolveCall) -> list[tuple[Any, ...]]:
        if os.getpid() != reply.process:
            raise SolverFault(
                f"it solves in a process that it has started, at {solve.line}. "
                "Name the function that solves, as in file.py:function:key=value"
            )
        return [exported(solve)]

    def stop(solve: SolveCall) -> NoReturn:
        with first:  # If another thread also starts a solve, it waits here until the process ends.
            reply.send(partial(taken, solve))

    return [exported(SolveCall(model)) for model in models_of(ScriptCall(*call), stop)]


def read(_: ReplyFile, data: bytes) -> list[tuple[Any, ...]]:
    return [exported(SolveCall(read_exported(data)))]


def in_its_folder(files: dict[str, bytes], about: dict[str, Any]) -> Any:
    """Rebuild a python-constraint problem, and change to its script's folder, since the paths of
    its source lines are relative to that folder."""
    problem = rebuilt(files, about)
    if "call" in about:
        os.chdir(ScriptCall(*about["call"]).folder)
    return problem


def verify(
    _: ReplyFile, files: dict[str, bytes], about: dict[str, Any], solutions: list[Any]
) -> list[Any]:
    return [
        broken and (broken.number, broken.line and tuple(broken.line), broken.places)
        for broken in first_broken(in_its_folder(files, about), solutions)
    ]


def separate(
    _: ReplyFile, files: dict[str, bytes], about: dict[str, Any], widens: bool
) -> tuple[Any, ...]:
    return tuple(by_constraint.separated(in_its_folder(files, about), widens))


def satisfy(
    _: ReplyFile, files: dict[str, bytes], about: dict[str, Any], cases: list[Any]
) -> list[bool]:
    return by_constraint.satisfied(in_its_folder(files, about), cases)


def anonymise(_: ReplyFile, files: dict[str, bytes], about: dict[str, Any]) -> bytes:
    return by_constraint.anonymous_script(in_its_folder(files, about)).encode()


REQUESTS: dict[str, Callable[..., Any]] = {
    request.__name__: request for request in (run, read, verify, separate, satisfy, anonymise)
}
