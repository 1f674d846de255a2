"""`--model`: the problems that a user's script or function makes.

A spec has one of these two forms:
[FORMULATION=]file.py[:function][@ENV][:key=value,...]
[FORMULATION=]file.py[@ENV] ARGUMENT...
"""

import glob
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from compare.errors import BadInput
from compare.pythons import users_python
from compare.readers import files_in
from compare.readers.builder import ScriptFailed, replies_to
from compare.readers.entry import Entry
from compare.readers.libraries import problem_of_exported
from compare.readers.python_constraint import PythonConstraintOriginal, script_digest
from compare.sweeps import settings_of, sweep
from compare.text import listing, one_line
from solvers import Model, Problem
from solvers.interop.importers.exporting import Exported
from solvers.interop.importers.running import ScriptCall

SPEC = re.compile(
    r"""(?:(?P<label>(?:(?!\.py\b)[^=:/])+)=)?
        (?P<place>.+?\.py(?=[:@\s]|$)|[\w.]+(?=:))
        (?::(?P<function>\w+)(?=[:@]|$))?
        (?:@(?P<python>[^:\s]+))?
        (?::(?P<options>.*)|\s+(?P<arguments>.*))?""",
    re.VERBOSE,
)
DATA = "{data}"


class Script(NamedTuple):
    """A script or a function, as one source of problems."""

    formulation: str
    place: str
    function: str
    python: str

    @property
    def stem(self) -> str:
        return Path(self.place).name.removesuffix(".py")  # A dotted module name is kept whole.

    @property
    def name(self) -> str:
        name = f"{self.place}:{self.function}" if self.function else self.place
        name += f"@{self.python}" if self.python else ""
        return one_line(f"{self.formulation}={name}" if self.formulation else name)


class ScriptRun(NamedTuple):
    """One run of a script."""

    flags: list[str]  # the flags that ask for this run alone
    call: ScriptCall
    words: list[str]  # the words that distinguish it from the script's other runs


def read_models(
    specs: Sequence[str], warn: Callable[[str], None], data: Sequence[str | Path] = ()
) -> dict[str, list[Entry]]:
    """Run the scripts that the specs name, and return their problems under each script's name."""
    requests: dict[Script, list[ScriptRun]] = defaultdict(list)
    files = data_files(data) if specs else {}
    for text in dict.fromkeys(one for spec in specs for one in _swept(spec)):
        match = SPEC.fullmatch(text)
        if not match or not (match["function"] or match["place"].endswith(".py")):
            raise BadInput(
                f"--model {text}: name a script, or a function in one, as in queens.py:build:n=8. "
                "A model that is not in Python goes with --file"
            )
        label = one_line(match["label"] or "", 200)
        script = Script(label, match["place"], match["function"] or "", match["python"] or "")
        requests[script] += _requests(script, match, files)
    # The problems of all formulations share one name, which is that of the first formulation's
    # file.
    family = next((each.stem for each in requests if each.formulation), "")
    found = {script.name: list(_entries(script, own, family)) for script, own in requests.items()}
    _check_pairs([entry for entries in found.values() for entry in entries], warn)
    return found


def from_folder(folder: Path, spec: str) -> str:
    """The same spec, with its script's path taken relative to `folder`."""
    if not (match := SPEC.fullmatch(spec)) or not match["place"].endswith(".py"):
        return spec
    path = folder / Path(match["place"]).expanduser()
    return f"{spec[: match.start('place')]}{path}{spec[match.end('place') :]}"


def _swept(spec: str) -> list[str]:
    """Expand the sweeps in a spec. The placeholder `{data}` is not a sweep, and is kept."""
    return [text.replace("\0", DATA) for text in sweep(spec.replace(DATA, "\0"), "model").values()]


def data_files(patterns: Sequence[str | Path]) -> dict[str, Path]:
    """The data files, each under a short name. A pattern is a file, a glob or a folder."""
    files: dict[Path, None] = {}
    for pattern in map(Path, patterns):
        paths = [pattern] if pattern.exists() else map(Path, sorted(glob.glob(str(pattern))))  # noqa: PTH207
        found = [file for path in paths for file in files_in(path)]
        if not found:
            raise BadInput(f"--data {pattern}: there is no such file")
        files |= dict.fromkeys(found)
    stems = Counter(file.stem for file in files)
    return {file.stem if stems[file.stem] == 1 else str(file): file for file in files}


def _requests(script: Script, match: re.Match[str], files: dict[str, Path]) -> Iterator[ScriptRun]:
    text, folder = match[0], str(Path.cwd())
    try:
        arguments = shlex.split(match["arguments"] or "")
    except ValueError as error:
        raise BadInput(f"--model {text}: {error}") from None
    if arguments and script.function:
        raise BadInput(f"--model {text}: a function takes options, as in {script.name}:key=value")
    if DATA in text and not files:
        raise BadInput(f"--model {text}: {DATA} stands for each file of --data, and there is none")
    options = settings_of(match, "model")
    python = str(Path(users_python(script.python, folder)).absolute()) if script.python else ""
    call = ScriptCall(script.place, script.function, arguments, options, folder, python)
    words = [word for word in arguments if DATA not in word]
    words += [f"{key}={value}" for key, value in sorted(options.items()) if DATA not in value]
    if not files:
        yield ScriptRun(["--model", text], call, words)
    for name, file in files.items():
        filled = call._replace(
            arguments=[word.replace(DATA, str(file)) for word in arguments],
            options={key: value.replace(DATA, str(file)) for key, value in options.items()},
        )
        if DATA not in text:
            filled.arguments.append(str(file))
        yield ScriptRun(["--model", text, "--data", str(file)], filled, [name, *words])


def _entries(script: Script, requests: list[ScriptRun], family: str) -> Iterator[Entry]:
    size, index = _size([request.call.options for request in requests]), 0
    for request, problems in zip(requests, _problems(requests), strict=True):
        for number, problem in enumerate(problems, 1):
            words = request.words + ([f"#{number}"] if len(problems) > 1 else [])
            entry = Entry(problem, file=script.place, formulation=script.formulation)
            index += 1
            entry.index = entry.position = index
            entry.level = script.function or script.stem
            entry.id = " ".join(filter(None, [script.stem, script.function, *words]))
            entry.rating = request.call.options.get(size, "")
            # A `Model` may have an id, a level and a rating of its own.
            if isinstance(problem, Model):
                entry.id, entry.level = problem.id or entry.id, problem.level or entry.level
                entry.rating = problem.rating or entry.rating
            # Formulations of the same problem get the same id, by which they are paired.
            if script.formulation:
                entry.level, entry.id = family, " ".join([family, *words])
            if isinstance(problem, Model):
                problem.id = entry.id
            entry.level = entry.level.lower()
            yield entry


def _problems(requests: list[ScriptRun]) -> Iterator[list[Problem]]:
    replies = replies_to([("run", tuple(each.call)) for each in requests], requests[0].call.python)
    for request in requests:
        try:
            models = [Exported(*fields) for fields in next(replies)]
            for place, (language, _, about) in enumerate(models):
                if language == PythonConstraintOriginal.LANGUAGE:
                    digest = script_digest(request.call)
                    about |= {"call": list(request.call), "place": place, "digest": digest}
                    about["flags"] = [*request.flags, "--index", str(place + 1)]
            yield list(map(problem_of_exported, models))
        except (ScriptFailed, ValueError) as error:
            raise BadInput(f"{' '.join(request.flags)}: {one_line(str(error), 1000)}") from None


def _size(calls: list[dict[str, str]]) -> str:
    """The name of the option that is taken as a problem's size. It is the numeric option that has
    the most distinct values.
    """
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
    goals = {(entry.id, not entry.puzzle.sense) for entry in entries if entry.formulation}
    if mixed := [id for id in stated if {(id, True), (id, False)} <= goals]:
        warn(f"only some formulations of {mixed[0]} have an objective, so they are ranked apart")
    alone = [id for id, labels in stated.items() if len(labels) == 1]
    if alone and len(set().union(*stated.values())) > 1:
        warn(
            f"only one formulation states {listing(alone[:3])}{' and more' * (len(alone) > 3)}: "
            "problems are paired by their options, so those must be the same"
        )
