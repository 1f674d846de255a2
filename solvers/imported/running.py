"""Running a user's script or function for the sake of its models."""

import ast
import contextlib
import inspect
import random
import runpy
import sys
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from solvers.contract import SolverFault
from solvers.foreign.calling import Callee
from solvers.foreign.importing import import_place, search_first
from solvers.imported import library_of
from solvers.imported.first_solve import Solve, Stop, listening, watch_libraries

T = TypeVar("T")

WANTED = (
    "a Model, a python-constraint Problem, a CP-SAT CpModel or a CPMpy Model, or a list of them"
)
MODEL_CLASSES = ("CpModel", "Problem", "Model")


class Call(NamedTuple):
    """One run of a user's code, as plain data."""

    place: str  # file.py or package.module
    function: str  # "" runs the file as __main__
    arguments: list[str]
    options: dict[str, str]
    folder: str  # in which it runs
    python: str = ""  # the interpreter of its own environment, if it has one


def models_of(call: Call, take: Callable[[Solve], T]) -> list[T]:
    """What `take` makes of each model. It gets a solved one before the code can change it."""
    watch_libraries()
    random.seed(0)  # so that a script which draws its data makes the same problem each time
    with contextlib.chdir(call.folder):
        if call.function:
            return _of_function(call, take)
        return _of_script(call, take)


def _of_script(call: Call, take: Callable[[Solve], T]) -> list[T]:
    path = Path(call.place).expanduser().absolute()
    if not path.is_file():
        raise SolverFault(f"there is no file {path}")
    sys.dont_write_bytecode = True
    sys.argv = [call.place, *call.arguments]
    sys.argv += [f"--{key}={value}" for key, value in call.options.items()]
    search_first(path.parent)
    taken: list[T] = []

    def stop(solve: Solve) -> None:
        if not taken:  # a bare `except:` lets the script go on to its next solve
            taken.append(take(solve))
        raise Stop

    held: dict[str, Any] = {}
    try:
        with listening(stop):
            held = runpy.run_path(str(path), run_name="__main__")
    except BaseException:
        if not taken:
            raise
    if taken:
        return taken
    models = {id(value): value for value in held.values() if library_of(value)}
    if len(models) == 1:
        return [take(Solve(*models.values()))]
    raise SolverFault(
        "it ended without asking CP-SAT or python-constraint to solve. Name the function that "
        f"makes the model, or the model itself, as in {call.place}:NAME; it has {_candidates(held)}"
    )


def _of_function(call: Call, take: Callable[[Solve], T]) -> list[T]:
    held = vars(_imported(call.place))
    if call.function not in held:
        raise SolverFault(
            f"{call.place} has no function {call.function}; it has {_candidates(held)}"
        )
    function = held[call.function]
    if not callable(function):
        if call.arguments or call.options:
            raise SolverFault(f"{call.function} is no function, so it takes no data or options")
        return [take(Solve(model)) for model in _models_in(function)]
    options = call.options | Callee(function, call.options).options
    signature = inspect.signature(function)
    try:
        signature.bind(*call.arguments, **options)
    except TypeError as error:
        usage = f"options are given as in {call.place}:{call.function}:key=value"
        raise SolverFault(f"{call.function}{signature}: {error}; {usage}") from None
    taken: list[T] = []

    def stop_unless_it_returns_a_model(solve: Solve) -> None:
        if not taken:
            if _returns_a_model(function):
                return
            taken.append(take(solve))
        raise Stop

    with listening(stop_unless_it_returns_a_model):
        made = function(*call.arguments, **options)
        if not taken:
            return [take(Solve(model)) for model in _models_in(made)]
    return taken


def _imported(place: str) -> Any:
    try:
        return import_place(place)[0]
    except SolverFault as fault:
        cause, is_program, _ = str(fault).partition(", so it is a program")
        if is_program:
            cause += f": give --model {place} with no function, to run it as a script"
        raise SolverFault(cause) from None


def _candidates(held: dict[str, Any]) -> str:
    names = [name for name, value in held.items() if inspect.isfunction(value) or library_of(value)]
    return ", ".join(names) or "none"


def _models_in(made: Any) -> list[Any]:
    if isinstance(made, tuple):  # as in `return model, variables`
        made = [item for item in made if library_of(item)] or made
    items = list(made) if isinstance(made, list | Iterator) else [made]
    for item in items or [items]:
        if not library_of(item):
            raise SolverFault(f"it gave {item!r:.60}, and must return or solve {WANTED}")
    return items


def _returns_a_model(function: Callable[..., Any]) -> bool:
    """Whether a function that is now solving will go on to return a model.

    Such a function may solve something on its way, say for a bound, and must not be stopped there.
    It is known by a `return` or a `yield` of a variable that holds a model, or is assigned one.
    """
    function = inspect.unwrap(function)
    try:
        syntax = list(ast.walk(ast.parse(textwrap.dedent(inspect.getsource(function)))))
    except (OSError, TypeError, SyntaxError):
        return False
    models = set()
    for frame in inspect.stack(0):
        if frame.frame.f_code is getattr(function, "__code__", None):
            models |= {name for name, value in frame.frame.f_locals.items() if library_of(value)}
    returned: list[ast.expr] = []
    for node in syntax:
        match node:
            case ast.Assign([ast.Name(name)], ast.Call(maker)):
                if ast.unparse(maker).rpartition(".")[2] in MODEL_CLASSES:
                    models.add(name)
            case ast.Return(ast.Tuple(items) | ast.List(items)):
                returned += items
            case ast.Return(ast.expr() as value) | ast.Yield(ast.expr() as value):
                returned.append(value)
    return any(isinstance(value, ast.Name) and value.id in models for value in returned)
