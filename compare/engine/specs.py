"""Reading `--solver SPEC`."""

import re
import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from compare.engine import registry
from compare.errors import BadInput, CannotRun, unknown
from compare.text import listing, one_line
from solvers import Option
from solvers.loading import Recipe

_ADAPTER = re.compile(r"(?P<name>[\w.+-]+)(@(?P<pin>[^:]*))?(:(?P<options>.*))?")
_FUNCTION = re.compile(r"(.+\.py|[\w.]+):\w+")
_VERSION = re.compile(r"\d[0-9A-Za-z.!+_-]*")
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Spec:
    """A solver as the user asked for it."""

    label: str
    text: str  # without the label
    recipe: Recipe
    pin: str = ""  # the version of the library, if it gets an environment of its own
    folder: str = ""  # where a user's function or program runs; "" is the current folder
    defaults: dict[str, Any] = field(default_factory=dict)
    may_fail: bool = False  # one of a class: if it will not load, that is its result

    @property
    def name(self) -> str:
        """Of the adapter, or "" for a user's function or program."""
        return re.split("[@:]", self.text)[0] if self.recipe.kind == "adapter" else ""


def parse_specs(texts: Iterable[str], warn: Callable[[str], None]) -> list[Spec]:
    texts = list(texts) or list(registry.DEFAULT_SOLVERS)
    specs: dict[str, Spec] = {}
    for text in texts:
        names = (
            [name for name in _installed(warn) if name not in texts] if text == "all" else [text]
        )
        for spec in map(parse_spec, names):
            if spec.label in specs:
                raise BadInput(f"two solvers are called {spec.label!r}; name one with LABEL=SPEC")
            specs[spec.label] = spec
    return list(specs.values())


def parse_spec(text: str) -> Spec:
    if not _is_spec(text):
        for equals in re.finditer("=", text):
            if equals.start() and _is_spec(text[equals.end() :]):
                return labelled(text[: equals.start()], text[equals.end() :])
        if split := re.fullmatch(r"([^:=]+)=(.+)", text):  # to complain of the right part
            return labelled(split[1], split[2])
    return labelled(text, text)


def labelled(label: str, text: str, folder: str = "") -> Spec:
    label = one_line(label, 200) or one_line(text, 200)
    kind, _, command = text.partition(":")
    if kind in ("cmd", "pipe"):
        try:
            if not shlex.split(command):
                raise ValueError("the command is empty")
        except ValueError as error:
            raise BadInput(f"--solver {text}: {error}") from None
        return Spec(label, text, Recipe(kind, command, {}, ""), folder=folder or str(Path.cwd()))
    if not is_adapter(text) and _FUNCTION.fullmatch(text):
        return Spec(label, text, Recipe("function", text, {}, ""), folder=folder or str(Path.cwd()))
    if file := re.match(r".+\.py(?=:|$)", text):
        raise BadInput(f"--solver {text}: name a top-level function, as in {file[0]}:solve")
    match = _ADAPTER.fullmatch(text)
    if not match or match["name"] not in registry.names():
        raise unknown("solver", match["name"] if match else text, [*registry.names(), "all"])
    return _adapter_spec(label, match)


def is_adapter(text: str) -> bool:
    match = _ADAPTER.fullmatch(text)
    return match is not None and match["name"] in registry.names()


def _is_spec(text: str) -> bool:
    if is_adapter(text) or text.startswith(("cmd:", "pipe:")):
        return True
    place = text.rpartition(":")[0]
    return bool(_FUNCTION.fullmatch(text)) and ("=" not in place or _exists(place))


def _exists(place: str) -> bool:
    return len(place) < 255 and Path(place).is_file()


def _adapter_spec(label: str, match: re.Match[str]) -> Spec:
    adapter, pin = registry.adapter(match["name"]), match["pin"]
    if pin is not None and not _VERSION.fullmatch(pin):
        raise BadInput(f"--solver {match[0]}: {pin!r} is not a version, such as 9.12.4544")
    known, options = adapter.solver.options, {}
    for setting in filter(None, (match["options"] or "").split(",")):
        key, equals, value = map(str.strip, setting.partition("="))
        if key not in known:
            raise unknown(f"option of {adapter.name}:", key, known)
        if not equals:
            raise BadInput(f"--solver {match[0]}: give a value, as in {key}={known[key].default}")
        options[key] = _value(f"{adapter.name}'s {key}", known[key], value)
    library = adapter.library.name_at(pin) if pin else adapter.library.name
    recipe = Recipe("adapter", adapter.target, options, library)
    defaults = {key: option.default for key, option in known.items()}
    return Spec(label, match[0], recipe, pin or "", defaults=defaults)


def _value(what: str, option: Option, text: str) -> Any:
    if isinstance(option.default, bool):
        if text.lower() not in _FLAGS:
            raise BadInput(f"{what} is true or false, not {text!r}")
        return _FLAGS[text.lower()]
    if isinstance(option.default, str):
        if option.choices and text not in option.choices:
            raise unknown(f"value of {what}:", text, option.choices)
        return text
    try:
        if option.minimum <= (number := type(option.default)(text)) < 2**31:
            return number
    except ValueError:
        pass
    kind = "whole number" if isinstance(option.default, int) else "number"
    raise BadInput(f"{what} is a {kind} from {option.minimum} up, not {text!r}")


def _installed(warn: Callable[[str], None]) -> list[str]:
    found: list[str] = []
    missing: list[str] = []
    for name in registry.names():
        try:
            (found if registry.adapter(name).version else missing).append(name)
        except CannotRun as error:
            warn(str(error))
    if missing:
        warn(f"not installed, so not run: {listing(missing)} (see `compare solvers`)")
    return found
