"""`--model [FORMULATION=]file.py:function[:key=value,...]`: problems that a user's code makes."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from compare.errors import BadInput
from compare.puzzles.builder import build
from compare.puzzles.entry import Entry
from compare.sweeps import settings_of, sweep
from compare.text import listing, one_line
from solvers import Model

SPEC = re.compile(
    r"((?P<label>[^=:/]+)=)?(?P<place>[\w.]+|.+?\.py):(?P<name>\w+)(:(?P<options>.*))?"
)


class Script(NamedTuple):
    """A function, as one source of problems."""

    formulation: str
    place: str
    name: str

    @property
    def stem(self) -> str:
        return Path(self.place).name.removesuffix(".py")  # a module keeps all its parts


def read_models(specs: Sequence[str], warn: Callable[[str], None]) -> dict[str, list[Entry]]:
    """The problems of each source, by its name."""
    calls: dict[Script, dict[str, dict[str, str]]] = defaultdict(dict)
    for text in (one for spec in specs for one in sweep(spec, "model").values()):
        if not (match := SPEC.fullmatch(text)):
            raise BadInput(
                f"--model {text}: name a file and a function, as in queens.py:build:n=8. A model "
                "that is not in Python goes with --file"
            )
        script = Script(one_line(match["label"] or "", 200), match["place"], match["name"])
        calls[script][text] = settings_of(match, "model")
    # Formulations are of one family, which is called after the first one's file.
    family = next((each.stem for each in calls if each.formulation), "")
    found = {
        one_line(f"{script.formulation}={script.place}:{script.name}".removeprefix("=")): list(
            _entries(script, own, family)
        )
        for script, own in calls.items()
    }
    _check_pairs([entry for entries in found.values() for entry in entries], warn)
    return found


def from_folder(folder: Path, spec: str) -> str:
    """The same spec, with its file's path starting in that folder."""
    if not (match := SPEC.fullmatch(spec)) or not match["place"].endswith(".py"):
        return spec
    path = folder / Path(match["place"]).expanduser()
    return f"{spec[: match.start('place')]}{path}{spec[match.end('place') :]}"


def _entries(script: Script, calls: dict[str, dict[str, str]], family: str) -> Iterator[Entry]:
    requests: dict[str, list[object]] = {
        f"--model {text}": ["function", script.place, script.name, options]
        for text, options in calls.items()
    }
    size, index = _size(list(calls.values())), 0
    for options, models in zip(calls.values(), build(requests), strict=True):
        for number, (problem, own) in enumerate(models, 1):
            words = [f"{key}={value}" for key, value in sorted(options.items())]
            words += [f"#{number}"] * (len(models) > 1)
            if script.formulation:  # its id pairs it with the others
                level, id = family, " ".join([family, *words])
            else:
                level = own["level"] or script.name
                id = own["id"] or " ".join([script.stem, script.name, *words])
            if isinstance(problem, Model):
                problem.id = id
            yield Entry(
                problem,
                index=(index := index + 1),
                level=level.lower(),
                id=id,
                rating=own["rating"] or options.get(size, ""),
                file=script.place,
                formulation=script.formulation,
            )


def _size(calls: list[dict[str, str]]) -> str:
    """The option that gives a problem's size: of those that are numbers, the one most varied."""
    values = {key: {options.get(key, "") for options in calls} for key in calls[0]}
    numbers = [key for key in values if all(re.fullmatch(r"\d+(\.\d+)?", v) for v in values[key])]
    return max(numbers, key=lambda key: len(values[key]), default="")


def _check_pairs(entries: list[Entry], warn: Callable[[str], None]) -> None:
    stated: dict[str, list[str]] = defaultdict(list)
    for entry in (entry for entry in entries if entry.formulation):
        if entry.formulation in stated[entry.id]:
            raise BadInput(
                f"--model: two functions are the formulation {entry.formulation} of {entry.id}; "
                "give each its own label"
            )
        stated[entry.id].append(entry.formulation)
    goals = {(entry.id, not entry.puzzle.objective) for entry in entries if entry.formulation}
    if mixed := [id for id in stated if {(id, True), (id, False)} <= goals]:
        warn(f"only some formulations of {mixed[0]} have an objective, so they are ranked apart")
    alone = [id for id, labels in stated.items() if len(labels) == 1]
    if alone and len(set().union(*stated.values())) > 1:
        warn(
            f"only one formulation states {listing(alone[:3])}{' and more' * (len(alone) > 3)}: "
            "problems are paired by their options, so those must be the same"
        )
