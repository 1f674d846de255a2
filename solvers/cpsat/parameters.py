"""Reads options as CP-SAT's parameters, and checks them against the loaded version of CP-SAT."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from solvers.contract import BadOption, SolverFault
from solvers.options import FLAGS


def read_parameter(defaults: Any, name: str, text: str, other_names: Iterable[str]) -> Any:
    """The value that a user's text stands for. The items of a list are joined by `+`."""
    names = [
        known
        for known in dir(defaults)
        if known.islower() and known[0] != "_" and not callable(getattr(defaults, known))
    ]
    if name not in names:
        near = get_close_matches(name, [*other_names, *names], 1)
        hint = f" Did you mean {near[0]!r}?" if near else ""
        raise BadOption(f"unknown option of cpsat or parameter of CP-SAT: {name!r}.{hint}")
    default = getattr(defaults, name)
    choices = FLAGS if isinstance(default, bool) else _enum_values(defaults, name)
    try:
        if hasattr(default, "extend"):
            wanted = "a list of names or numbers joined by +"
            value: Any = [int(item) if item.isdecimal() else item for item in text.split("+")]
        elif choices:
            wanted = "true or false" if choices is FLAGS else f"one of {', '.join(choices)}"
            by_word = {word.lower(): choice for word, choice in choices.items()}
            by_number = {str(int(choice)): choice for choice in choices.values()}
            value = (by_word | by_number)[text.lower()]
        else:
            wanted = "a whole number in its range" if isinstance(default, int) else "a number"
            value = type(default)(text)
        set_parameters(defaults, {name: value})
    except (KeyError, TypeError, ValueError, RuntimeError):
        raise BadOption(f"cpsat's {name} is {wanted}, not {text!r}") from None
    return value


def set_parameters(parameters: Any, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        if isinstance(value, list):
            getattr(parameters, name).extend(value)
        else:
            setattr(parameters, name, value)


def as_python(options: Mapping[str, str]) -> list[str]:
    """Lines of Python that set a cpsat spec's options on the `solver` of a user's script.

    The lines always set the number of workers, since a script that does not set it gets every core.
    They also clear the old name `num_search_workers`, which many scripts set, because CP-SAT
    refuses to have both.
    """
    # This import does not load OR-Tools' native library.
    from ortools.sat.sat_parameters_pb2 import SatParameters

    workers = options.get("num_workers", options.get("num_search_workers", options.get("workers")))
    lines = [
        f"solver.parameters.num_workers = {workers or 1}",
        "solver.parameters.num_search_workers = 0  # CP-SAT refuses to have both.",
    ]
    for name, text in options.items():
        if name in ("model", "tuned", "workers", "num_workers", "num_search_workers"):
            continue
        target = f"solver.parameters.{name}"
        default = getattr(SatParameters(), name, None)
        enum = {} if default is None else _enum_values(SatParameters(), name)
        if hasattr(default, "extend"):
            items = [int(item) if item.isdecimal() else item for item in text.split("+")]
            lines.append(f"{target}.extend({items!r})")
        elif text.lower() in FLAGS and (isinstance(default, bool) or text.isalpha()):
            lines.append(f"{target} = {FLAGS[text.lower()]}")
        elif enum:
            by_number = {str(number): word for word, number in enum.items()}
            lines.append(f"{target} = solver.parameters.{by_number.get(text, text.upper())}")
        else:
            lines.append(f"{target} = {text}")
    return lines


def merge_text(parameters: Any, text: str) -> None:
    """Set a parameter from a line in protobuf's text format."""
    from google.protobuf import text_format

    refusal = SolverFault(f"this version of CP-SAT does not take the script's parameter {text}")
    if hasattr(parameters, "merge_text_format"):  # OR-Tools has this method from 9.15 on.
        if not parameters.merge_text_format(text):
            raise refusal
        return
    try:
        text_format.Merge(text, parameters)
    except text_format.ParseError:
        raise refusal from None


def _enum_values(defaults: Any, name: str) -> Mapping[str, Any]:
    """The named values of a parameter that is an enum. For any other parameter this is empty."""
    # In newer versions of OR-Tools, the parameters are not a protobuf message.
    if not hasattr(defaults, "DESCRIPTOR"):
        return getattr(getattr(defaults, name), "__members__", {})
    enum = defaults.DESCRIPTOR.fields_by_name[name].enum_type
    return {value.name: value.number for value in enum.values} if enum else {}
