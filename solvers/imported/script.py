"""The process that runs a user's script, or reads a file that CP-SAT exported.

For each request it writes a line of JSON: a list of models, or a text that says what went wrong.
"""

import inspect
import json
import sys
import traceback
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from solvers import sources
from solvers.contract import SolverFault
from solvers.foreign.calling import Callee
from solvers.foreign.importing import import_place
from solvers.imported import reader_of
from solvers.problems.model import ABOUT
from solvers.worker.guardian import guard

WANTED = "a Model, a python-constraint Problem or a CP-SAT CpModel, or a list of them"


def main(folder: str) -> None:
    guard(lambda scratch: serve(Path(folder)))


def serve(folder: Path) -> None:
    with (folder / "replies").open("a") as replies:
        for kind, *arguments in json.loads((folder / "requests").read_text()):
            try:
                made = called(*arguments) if kind == "function" else exported(folder, *arguments)
                reply: object = list(described(made))
            except BaseException as error:  # sys.exit too
                reply = cause_of(error)
            print(json.dumps(reply), file=replies, flush=True)
            if isinstance(reply, str):
                return


def cause_of(error: BaseException) -> str:
    """With the last line of the user's own that it came through, and not one of a library's."""
    if isinstance(error, SolverFault):
        return str(error)
    others = (str(sources.OURS), f"{sys.prefix}/lib", f"{sys.base_prefix}/lib", "<")
    frames = traceback.extract_tb(error.__traceback__)
    own = [f for f in frames if not f.filename.startswith(others) and Path(f.filename).is_file()]
    where = f"{Path(own[-1].filename).name}, line {own[-1].lineno}: " if own else ""
    return f"{where}{type(error).__name__}: {error}"


@cache
def imported(place: str) -> Any:
    try:
        return import_place(place)[0]
    except SolverFault as fault:
        cause, is_program, _ = str(fault).partition(", so it is a program")
        advice = ': put that part under `if __name__ == "__main__":`' if is_program else ""
        raise SolverFault(cause + advice) from None


def called(place: str, name: str, settings: Mapping[str, str]) -> Any:
    """What a function returns. The name may also be that of a model which the script has made."""
    held = vars(imported(place))
    if name not in held:
        own = [k for k, v in held.items() if inspect.isfunction(v) or reader_of(type(v))]
        raise SolverFault(f"{place} has no function {name}; it has {', '.join(own) or 'none'}")
    function = held[name] if callable(held[name]) else lambda: held[name]
    options = dict(settings) | Callee(function, settings).options
    try:
        (signature := inspect.signature(function)).bind(**options)
    except TypeError as error:
        usage = f"options are given as in {place}:{name}:key=value"
        raise SolverFault(f"{name}{signature}: {error}; {usage}") from None
    return function(**options)


def exported(folder: Path, is_text: bool) -> Any:
    from google.protobuf import message, text_format  # type: ignore[import-untyped]
    from ortools.sat import cp_model_pb2
    from ortools.sat.python import cp_model

    data, proto = (folder / "data").read_bytes(), cp_model_pb2.CpModelProto()
    try:
        text_format.Parse(
            data.decode("utf-8-sig", "replace"), proto
        ) if is_text else proto.ParseFromString(data)
    except (message.DecodeError, text_format.ParseError) as error:
        raise SolverFault(f"it cannot be read as a CP-SAT model: {error!s:.300}") from None
    size = proto.ByteSize()
    proto.DiscardUnknownFields()
    if proto.ByteSize() < size:
        raise SolverFault("it has fields that the CP-SAT models of this OR-Tools do not have")
    model = cp_model.CpModel()
    if hasattr(model.proto, "CopyFrom"):  # before 9.15
        model.proto.CopyFrom(proto)
    else:
        model.proto.parse_text_format(text_format.MessageToString(proto))
    return model


def described(made: Any) -> Iterator[dict[str, str]]:
    if isinstance(made, tuple):  # as in `return model, variables`
        made = [item for item in made if reader_of(type(item))] or made
    items = list(made) if isinstance(made, list | Iterator) else [made]
    for item in items or [items]:
        if not (read := reader_of(type(item))):
            raise SolverFault(f"it gave {item!r:.60}, and must return {WANTED}")
        try:
            model = read(item)
        except ValueError as error:
            raise SolverFault(str(error)) from None
        yield {key: getattr(model, key) for key in ("key", *ABOUT)}
