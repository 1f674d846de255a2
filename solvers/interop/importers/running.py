"""Runs a user's script or function, to get the models that it builds."""

import ast
import contextlib
import inspect
import runpy
import sys
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from solvers.contract import SolverFault
from solvers.interop.foreign.calling import Callee
from solvers.interop.foreign.importing import IsAProgram, import_place, search_first
from solvers.interop.importers import library_of
from solvers.interop.importers.cpmpy_variables import forget_declarations
from solvers.interop.importers.first_solve import SolveCall, listening, watch_libraries
from solvers.interop.importers.randomness import repeatable_draws

WANTED = (
    "a Model, a python-constraint Problem, a CP-SAT CpModel or a CPMpy Model, or a list of them"
)
MODEL_CLASSES = ("CpModel", "Problem", "Model")


class ScriptCall(NamedTuple):
    """One run of a user's code, as plain data."""

    place: str  # file.py or package.module
    function: str  # "" runs the file as __main__
    arguments: list[str]
    options: dict[str, str]
    folder: str  # the folder in which it runs
    python: str = ""  # the interpreter of its own environment, if it has one


def models_of(call: ScriptCall, stop: Callable[[SolveCall], NoReturn]) -> list[Any]:
    """Run the user's code, and return the models that it returns or leaves in variables.

    If the code asks its library to solve, `stop` is called and ends it there.
    """
    watch_libraries()
    forget_declarations()
    with contextlib.chdir(call.folder), repeatable_draws():
        if call.function:
            return _of_function(call, stop)
        return _of_script(call, stop)


def _of_script(call: ScriptCall, stop: Callable[[SolveCall], NoReturn]) -> list[Any]:
    path = Path(call.place).expanduser().absolute()
    if not path.is_file():
        raise SolverFault(f"there is no file {path}")
    sys.dont_write_bytecode = True
    sys.argv = [call.place, *call.arguments]
    sys.argv += [f"--{key}={value}" for key, value in call.options.items()]
    search_first(path.resolve().parent)
    with listening(stop):
        held = runpy.run_path(str(path), run_name="__main__")
    models = {id(value): value for value in held.values() if library_of(value)}
    if len(models) == 1:
        return list(models.values())
    raise SolverFault(
        "it ended without asking CP-SAT or python-constraint to solve in its own process. "
        f"Name the function that makes the model, or the model itself, as in {call.place}:NAME; "
        f"it has {_candidates(held)}"
    )


def _of_function(call: ScriptCall, stop: Callable[[SolveCall], NoReturn]) -> list[Any]:
    held = vars(_imported(call.place))
    if call.function not in held:
        raise SolverFault(
            f"{call.place} has no function {call.function}; it has {_candidates(held)}"
        )
    function = held[call.function]
    if not callable(function):
        if call.arguments or call.options:
            raise SolverFault(f"{call.function} is no function, so it takes no data or options")
        return _models_in(function)
    options = call.options | Callee(function, call.options).options
    signature = inspect.signature(function)
    try:
        signature.bind(*call.arguments, **options)
    except TypeError as error:
        usage = f"options are given as in {call.place}:{call.function}:key=value"
        raise SolverFault(f"{call.function}{signature}: {error}; {usage}") from None

    def stop_unless_it_returns_a_model(solve: SolveCall) -> None:
        if not _returns_a_model(function):
            stop(solve)

    with listening(stop_unless_it_returns_a_model):
        return _models_in(function(*call.arguments, **options))


def _imported(place: str) -> Any:
    try:
        return import_place(place)[0]
    except IsAProgram as fault:
        advice = f"give --model {place} with no function, to run it as a script"
        raise SolverFault(f"{fault.cause}: {advice}") from None


def _candidates(held: dict[str, Any]) -> str:
    """The names of a module's functions and models, for a message."""
    names = [name for name, value in held.items() if inspect.isfunction(value) or library_of(value)]
    return ", ".join(names) or "none"


def _models_in(made: Any) -> list[Any]:
    """The models that a function has returned or yielded."""
    if isinstance(made, tuple):  # as in `return model, variables`
        made = [item for item in made if library_of(item)] or made
    items = list(made) if isinstance(made, list | Iterator) else [made]
    for item in items or [items]:
        if not library_of(item):
            raise SolverFault(f"it gave {item!r:.60}, and must return or solve {WANTED}")
    return items


def _returns_a_model(function: Callable[..., Any], callers: tuple[object, ...] = ()) -> bool:
    """Whether a function that is now solving will go on to return a model.

    Such a function may first solve another model, for example to get a bound, and must not be
    stopped at that solve. We recognise it from its source: it returns or yields either a call that
    makes a model, or a variable that holds a model or is assigned one.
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

    def is_a_model(value: ast.expr) -> bool:
        match value:
            case ast.Name(name):
                return name in models
            case ast.Call(maker):
                first, *attributes = names = ast.unparse(maker).split(".")
                callee = getattr(function, "__globals__", {}).get(first)
                for attribute in attributes:
                    callee = inspect.getattr_static(callee, attribute, None)
                if inspect.isfunction(callee) and callee not in callers:
                    return _returns_a_model(callee, (*callers, callee))
                return names[-1] in MODEL_CLASSES
        return False

    returned: list[ast.expr] = []
    for node in syntax:
        match node:
            case ast.Assign([ast.Name(name)], value) if is_a_model(value):
                models.add(name)
            case ast.Return(ast.Tuple(items) | ast.List(items)):
                returned += items
            case ast.Return(ast.expr() as value) | ast.Yield(ast.expr() as value):
                returned.append(value)
    return any(map(is_a_model, returned))
