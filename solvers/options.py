"""Reads an adapter's options, from the texts in `NAME:key=value,...` to typed values."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from solvers.contract import BadOption, Option, Solver

# a function that makes the error for an unknown option or value
Unknown = Callable[[str, str, Iterable[str]], Exception]

FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def _unknown(what: str, name: str, known: Iterable[str]) -> Exception:
    return BadOption(f"unknown {what} {name!r}. Known: {', '.join(known) or 'none'}.")


def read_options(
    adapter: type[Solver], name: str, settings: Mapping[str, str], unknown: Unknown = _unknown
) -> dict[str, Any]:
    """The keyword arguments for an adapter. Options that only its library knows stay text."""
    options: dict[str, Any] = {}
    for key, text in settings.items():
        option = adapter.options.get(key)
        if option:
            if option.choices and text not in option.choices:
                raise unknown(f"value of {name}'s {key}:", text, option.choices)
            options[key] = _value(f"{name}'s {key}", option, text)
        elif adapter.other_options:
            options[key] = text
        else:
            raise unknown(f"option of {name}:", key, adapter.options)
    return options


def read_threads(text: str) -> int:
    """The number that `threads=N` declares for a user's function or program."""
    return int(_value("threads", Option(1, "0 stands for every core"), text))


def _value(what: str, option: Option, text: str) -> Any:
    if isinstance(option.default, bool):
        if text.lower() not in FLAGS:
            raise BadOption(f"{what} is true or false, not {text!r}")
        return FLAGS[text.lower()]
    if isinstance(option.default, str):
        return text
    try:
        number = type(option.default)(text)
        if option.minimum <= number < 2**31:
            return number
    except ValueError:
        pass
    kind = "whole number" if isinstance(option.default, int) else "number"
    raise BadOption(f"{what} is a {kind} from {option.minimum} up, not {text!r}")
