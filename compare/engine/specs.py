"""Reading `--solver SPEC`. A spec is the text with which a user names a solver:

    cpsat@9.12.4544:workers=2       an installed adapter, its library's version, and options
    mine.py:solve@.venv:depth=3     a function, method or class, its environment, and options
    cmd:./prog {file}               a program

It may start with `LABEL=`. With a glob in the file's place, or with `{a,b}` for a value, it stands
for several solvers. From Python, a function or a class can be given in place of a spec.
"""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from compare.engine import objects, patterns, registry
from compare.errors import BadInput, CannotRun, unknown
from compare.sweeps import settings_of, sweep
from compare.text import listing, one_line, warn
from solvers import Solver
from solvers.contract import BadOption
from solvers.options import read_options
from solvers.worker.loading import PROGRAMS, Recipe

# A solver is given as a spec's text, a function or an adapter class. Several solvers are given as a
# list, or as a mapping from labels.
OneSolver = str | PathLike[str] | Callable[..., Any] | Solver
Solvers = OneSolver | Iterable[OneSolver] | Mapping[str, OneSolver]

_ADAPTER = re.compile(r"(?P<name>[\w.+-]+)(@(?P<pin>[^:]*))?(:(?P<options>.*))?")
_FUNCTION = re.compile(
    r"(?P<place>[\w.]+|.+?\.py):(?P<name>\w+(\.\w+)*)(@(?P<python>[^:]+))?(:(?P<options>.*))?"
)
_VERSION = re.compile(r"\d[0-9A-Za-z.!+_-]*")


@dataclass(frozen=True)
class Spec:
    """A solver as the user asked for it."""

    label: str
    text: str  # the spec as it was written, without its label
    recipe: Recipe
    pin: str = ""  # the library's version, if the spec pins one with `@`
    folder: str = ""  # where a user's code runs, and where its relative paths start
    defaults: dict[str, Any] = field(default_factory=dict)  # the defaults of an adapter's options
    # If this is set and the solver fails to load, the run goes on and its rows are errors. It is
    # set for the files that a glob matches.
    may_fail: bool = False
    python: str = ""  # the interpreter of a user's own environment, as it was written

    @property
    def name(self) -> str:
        """The name of the installed adapter, or "" for a user's own code or program."""
        return re.split("[@:]", self.text)[0] if self.recipe.kind == "adapter" else ""

    @property
    def built_in(self) -> bool:
        return self.recipe.kind == "adapter" and self.recipe.target.startswith("solvers.")


def parse_specs(solvers: Solvers, warn: Callable[[str], None], folder: str = "") -> list[Spec]:
    """Parse a run's solvers, expanding `all`, globs and sweeps. If none is given, return the
    default solvers."""
    asked = _listed(solvers) or [("", name) for name in registry.DEFAULT_SOLVERS]
    texts = [solver for _, solver in asked if isinstance(solver, str)]
    specs: dict[str, Spec] = {}
    for label, solver in asked:
        if isinstance(solver, str) and solver == "all":
            found = [labelled(name, name) for name in _installed(warn) if name not in texts]
        else:
            found = list(_expanded(label, solver, folder or str(Path.cwd()), warn))
        for spec in found:
            if spec.label in specs:
                how = "LABEL=SPEC" if isinstance(solver, str) else "solvers={label: solver, ...}"
                raise BadInput(f"two solvers are called {spec.label!r}; name one with {how}")
            specs[spec.label] = spec
    return list(specs.values())


def parse_spec(solver: OneSolver, folder: str = "") -> Spec:
    """The spec of a text or object that must stand for exactly one solver."""
    specs = list(_expanded("", solver, folder or str(Path.cwd()), warn))
    if len(specs) > 1:
        raise BadInput(f"--solver {solver} is {len(specs)} solvers, where one is needed")
    return specs[0]


def labelled(label: str, text: str, folder: str = "") -> Spec:
    """The spec of a text that has no label, glob or sweep in it."""
    label = one_line(label, 200) or one_line(text, 200)
    folder = folder or str(Path.cwd())
    kind, _, command = text.partition(":")
    if kind in PROGRAMS:
        try:
            if not shlex.split(command):
                raise ValueError("the command is empty")
        except ValueError as error:
            raise BadInput(f"--solver {text}: {error}") from None
        return Spec(label, text, Recipe(kind, command, {}, ""), folder=folder)
    match = _function(text)
    if match:
        recipe = Recipe("function", f"{match['place']}:{match['name']}", settings_of(match), "")
        return Spec(label, text, recipe, folder=folder, python=match["python"] or "")
    file = re.match(r".+\.py(?=[:@]|$)", text)
    if file:
        raise BadInput(
            f"--solver {text}: name a function, as in {file[0]}:solve, or a method, as in "
            f"{file[0]}:Sudoku.solve. A script that reads its puzzle itself is a program: "
            f"--solver {shlex.quote(f'cmd:python3 {shlex.quote(file[0])}')}"
        )
    match = _ADAPTER.fullmatch(text)
    if not match or match["name"] not in registry.names():
        raise unknown("solver", match["name"] if match else text, [*registry.names(), "all"])
    return _adapter_spec(label, match)


def packed(label: str, name: str, pickled: bytes, folder: str) -> Spec:
    """The spec of a function or class that was given as an object. Only a worker unpickles it."""
    recipe = Recipe("object", name, {}, "", pickled)
    return Spec(one_line(label or name, 200), name, recipe, folder=folder)


def split_options(text: str) -> tuple[str, dict[str, str]]:
    """Split a spec's text into the part before its options, and the options as texts."""
    match = _function(text) or _ADAPTER.fullmatch(text)
    if not match or match["options"] is None or text.partition(":")[0] in PROGRAMS:
        return text, {}
    return text[: match.start("options") - 1], settings_of(match)


def is_adapter(text: str) -> bool:
    match = _ADAPTER.fullmatch(text)
    return match is not None and match["name"] in registry.names()


def _listed(solvers: Solvers) -> list[tuple[str, OneSolver]]:
    """Each solver with its label, or with "" for none."""
    if isinstance(solvers, Mapping):
        return [(str(label), solver) for label, solver in solvers.items()]
    if isinstance(solvers, str | bytes) or not isinstance(solvers, Iterable):
        return [("", solvers)]
    return [("", solver) for solver in solvers]


def _expanded(
    label: str, solver: OneSolver, folder: str, warn: Callable[[str], None]
) -> Iterator[Spec]:
    """The solvers that one `--solver` stands for."""
    if not isinstance(solver, str | PathLike):
        yield packed(label, objects.name_of(solver), objects.pack(solver, folder), folder)
        return
    text = str(solver)
    if not label:
        label, text = _split_label(text, folder)
    match = _function(text)
    if not match or not patterns.is_glob(match["place"], folder):
        yield from _swept(label, text, folder)
        return
    after_the_file = text[match.end("place") :]
    for varying, file in patterns.matches(match["place"], folder, warn).items():
        own_label = f"{label}/{varying}" if label else varying
        for spec in _swept(own_label, file + after_the_file, folder):
            yield replace(spec, may_fail=True)


def _swept(label: str, text: str, folder: str) -> Iterator[Spec]:
    """Yield a spec for each combination of the values in braces, as in `key={a,b}`."""
    if text.partition(":")[0] in PROGRAMS:  # Braces in a command belong to the command.
        yield labelled(label, text, folder)
        return
    for settings, one in sweep(text).items():
        yield labelled(f"{label}:{settings}" if label and settings else label, one, folder)


def _split_label(text: str, folder: str) -> tuple[str, str]:
    """Split `LABEL=SPEC` into its label and its spec. The label is "" if there is none.

    Labels, paths and options can all hold a `=`, so the label ends at the first `=` that is
    followed by a spec.
    """
    if not _is_spec(text, folder):
        for equals in re.finditer("=", text):
            if equals.start() and _is_spec(text[equals.end() :], folder):
                return text[: equals.start()], text[equals.end() :]
        # No part of the text is a spec. Take off the likely label, so that the error is about the
        # rest.
        split = re.fullmatch(r"([^:=]+)=(.+)", text)
        if split:
            return split[1], split[2]
    return "", text


def _is_spec(text: str, folder: str) -> bool:
    if is_adapter(text) or text.startswith(tuple(f"{kind}:" for kind in PROGRAMS)):
        return True
    match = _function(text)
    if not match:
        return False
    # A `=` in the file's path marks the end of a label, unless a file really has that name.
    place = match["place"]
    return "=" not in place or (len(place) < 255 and Path(folder, place).is_file())


def _function(text: str) -> re.Match[str] | None:
    """The parts of a spec that names a user's code; None for any other text."""
    if is_adapter(text) or text.partition(":")[0] in PROGRAMS:
        return None
    return _FUNCTION.fullmatch(text)


def _adapter_spec(label: str, match: re.Match[str]) -> Spec:
    adapter = registry.adapter(match["name"])
    pin = match["pin"]
    if pin is not None and not _VERSION.fullmatch(pin):
        raise BadInput(f"--solver {match[0]}: {pin!r} is not a version, such as 9.12.4544")
    try:
        options = read_options(adapter.solver, adapter.name, settings_of(match), unknown)
    except BadOption as error:
        raise BadInput(str(error)) from None
    library = adapter.library.name_at(pin) if pin else adapter.library.name
    recipe = Recipe("adapter", adapter.target, options, library)
    defaults = {key: option.default for key, option in adapter.solver.options.items()}
    return Spec(label, match[0], recipe, pin or "", defaults=defaults)


def _installed(warn: Callable[[str], None]) -> list[str]:
    """What `--solver all` stands for: the adapters whose library is installed."""
    found: list[str] = []
    missing: list[str] = []
    for name in registry.names():
        try:
            if registry.adapter(name).version:
                found.append(name)
            else:
                missing.append(name)
        except CannotRun as error:
            warn(str(error))
    if missing:
        warn(f"not installed, so not run: {listing(missing)} (see `compare solvers`)")
    return found
