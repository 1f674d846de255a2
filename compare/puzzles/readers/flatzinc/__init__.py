"""Reading MiniZinc models, and FlatZinc, which is what they compile to.

The `minizinc` program compiles a model with the library in `library/`, which keeps our global
constraints whole, and with what `naming` adds. Then `parsing` reads the FlatZinc, `lowering` makes
trees of it by `predicates`, and `inlining` puts back the expressions that the compiler took apart.
"""

import contextlib
import glob
import json
import re
import resource
import signal
import subprocess
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TextIO

from compare.errors import BadInput, CannotRun
from compare.puzzles.entry import Entry
from compare.puzzles.readers import streams
from compare.puzzles.readers.cells import Bad, Found, Notice
from compare.puzzles.readers.flatzinc.lowering import Lowering
from compare.puzzles.readers.flatzinc.naming import naming
from compare.puzzles.readers.streams import MB, OtherFile, Unreadable
from solvers.foreign.programs import ending
from solvers.minizinc.program import INSTALL, Message, error_text, message_of

MAX_FLATZINC = 64 * MB
MAX_SECONDS = 60  # of CPU time, to compile one model with one data file
MAX_MEMORY = 4096 * MB
LIBRARY = Path(__file__).with_name("library")
DATA = (".dzn", ".json")
TOO_LONG = f"it is longer than the limit for FlatZinc, {MAX_FLATZINC // MB} MB"

Said = tuple[str, int]  # by MiniZinc, about a line of the model


def suffix_of(name: str) -> str:
    return Path(re.sub(r"\.(gz|xz|lzma)$", "", name)).suffix.lower()


def title_of(name: str) -> str:
    return Path(re.sub(r"\.(gz|xz|lzma)$", "", name)).stem


def data_files(patterns: Sequence[str | Path], models: Iterable[Path]) -> list[Path]:
    """Each pattern is a file, a glob, or a folder, which stands for the .dzn files in it."""
    if patterns and not any(suffix_of(model.name) == ".mzn" for model in models):
        raise BadInput("--data goes with a MiniZinc model: --file MODEL.mzn")
    files = []
    for pattern in map(Path, patterns):
        paths = [pattern] if pattern.exists() else map(Path, sorted(glob.glob(str(pattern))))  # noqa: PTH207
        found = [f for p in paths for f in (sorted(p.rglob("[!.]*.dzn")) if p.is_dir() else [p])]
        if not found:
            cause = "it holds no .dzn file" if pattern.is_dir() else "no such file"
            raise BadInput(f"--data {pattern}: {cause}")
        if others := [file for file in found if suffix_of(file.name) not in DATA]:
            raise BadInput(f"--data {others[0]}: MiniZinc's data is in a .dzn or a .json file")
        files += found
    return list(dict.fromkeys(files))


def read_flatzinc(text: TextIO, name: str) -> Iterator[Found]:
    try:
        yield _problem(title_of(name), text.read(MAX_FLATZINC + 1))
    except Unreadable as error:
        yield Bad(error.line, str(error))


def read_minizinc(text: TextIO, name: str, data: Sequence[Path]) -> Iterator[Found]:
    """One problem for each data file, or just one if there is none."""
    model, stems = streams.whole(text, 0), [title_of(file.name) for file in data]
    files: Sequence[Path | None] = data
    for file in files or [None]:
        title, given = title_of(name), f"with {file}: " if file else ""
        if file:
            stem = title_of(file.name)
            title += f"/{stem if stems.count(stem) == 1 else file}"
        line = None  # those of the FlatZinc would mean nothing to the user
        try:
            (flat, named, warnings), line = _compiled(model, Path(name), file), 0
            if not (named or re.search("(?m)^(var|constraint) ", flat)):  # as one that is included
                raise OtherFile("it has no variables and no constraints")
            yield from (Notice(at, f"{given}MiniZinc warns: {cause}") for cause, at in warnings)
            yield _problem(title, flat, named)
        except Unreadable as error:
            if "data file?" in str(error) and not file:
                error = OtherFile(f"{error} Give one with --data FILE.dzn", error.line)
            if isinstance(error, OtherFile):  # in a folder, it is passed over
                raise error from None
            yield Bad(error.line if line is None else line, f"{given}{error}")


def _problem(title: str, flat: str, named: Collection[str] = ()) -> Entry:
    if len(flat) > MAX_FLATZINC:
        raise Unreadable(TOO_LONG)
    try:
        return Entry(Lowering(flat, named).model(title), id=title)
    except ValueError as error:
        raise Unreadable(f"in our notation, {error}") from None


def _compiled(model: str, path: Path, data: Path | None) -> tuple[str, Collection[str], list[Said]]:
    """The FlatZinc, the variables that `naming` has seen to, and MiniZinc's warnings.

    MiniZinc gets the texts decoded, as it takes only UTF-8 with no mark.
    """
    with tempfile.TemporaryDirectory(prefix="compare-") as folder:
        solver, flat, names, said = (Path(folder, n) for n in ("to.msc", "a.fzn", "a.mzn", "said"))
        about = {"id": "compare", "name": "compare", "version": "1", "executable": "none"}
        solver.write_text(json.dumps(about | {"mznlib": str(LIBRARY)}))
        words = ["minizinc", "--solver", str(solver), "--input-from-stdin", "--json-stream"]
        words += ["--output-mode", "json"]  # or an output item would hide variables
        words += ["--no-chain-compression"]  # which orders the constraints anew at each run
        copy = Path(folder, f"data{suffix_of(str(data))}")
        if data:
            copy.write_text(_text_of(data), "utf-8")
            words.append(str(copy))

        def run(kind: str, *more: str) -> list[Message]:
            """Its messages of that kind."""
            try:
                with said.open("wb") as output:
                    status = subprocess.run(
                        [*words, *more], input=model.encode(), stdout=output, stderr=output,
                        cwd=path.parent, timeout=10 * MAX_SECONDS, preexec_fn=_set_limits,
                    ).returncode  # fmt: skip
            except FileNotFoundError:
                missing = f"{path} is MiniZinc, which needs that program: {INSTALL}"
                raise CannotRun(missing) from None
            except subprocess.TimeoutExpired:
                status = -signal.SIGXCPU
            text = said.read_text("utf-8", "replace")
            if status:
                raise _failure(status, text, str(copy), data)
            return [m for m in map(message_of, text.splitlines()) if m["type"] == kind]

        named = naming(run("interface", "--model-interface-only")[0]["output"], model)
        names.write_text('include "compare_show.mzn";\n' + "".join(named.values()), "utf-8")
        warnings = run("warning", "--compile", str(names), "--fzn", str(flat), "--no-output-ozn")
        placed = dict.fromkeys(_placed(warning, str(copy), data) for warning in warnings)
        return flat.read_text("utf-8", "replace"), named, list(placed)


def _text_of(data: Path) -> str:
    try:
        with data.open("rb") as stream:
            size = data.stat().st_size
            return streams.whole(streams.decoded(streams.unpacked(stream, size))[0], size)
    except OSError as error:
        raise Unreadable(error.strerror or str(error)) from None


def _set_limits() -> None:
    for kind, most in (
        (resource.RLIMIT_CPU, MAX_SECONDS),
        (resource.RLIMIT_AS, MAX_MEMORY),
        (resource.RLIMIT_FSIZE, MAX_FLATZINC),
        (resource.RLIMIT_CORE, 0),
    ):
        with contextlib.suppress(ValueError):  # there is a lower one already
            resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))


def _failure(status: int, said: str, copy: str, data: Path | None) -> Unreadable:
    if status == -signal.SIGXFSZ:
        return Unreadable(f"compiled, {TOO_LONG}")
    if status == -signal.SIGXCPU:
        return Unreadable(f"compiling it takes longer than the limit of {MAX_SECONDS} s")
    if "bad_alloc" in said or "out of memory" in said.lower():
        return Unreadable(f"compiling it takes more than the limit of {MAX_MEMORY // MB:,} MB")
    error = next((m for m in map(message_of, said.splitlines()) if m["type"] == "error"), None)
    if not error:
        return Unreadable(f"MiniZinc {ending(status)}: {' '.join(said.split())[:200]}")
    return Unreadable(*_placed(error, copy, data))


def _placed(message: Message, copy: str, data: Path | None) -> Said:
    cause = error_text(message).replace(copy, str(data))
    # It may be about a place deep in a library. Then the user's line that led there is more use.
    places = [step.get("location") or {} for step in [*message.get("stack", []), message]]
    places = [place for place in reversed(places) if place.get("filename")]
    place = next((p for p in places if p["filename"] in ("stdin", copy)), (places or [{}])[0])
    if place.get("filename", "stdin") == "stdin":
        return cause, place.get("firstLine", 0)
    file = "its " if place["filename"] == copy else f"{place['filename']}, "
    return f"{file}line {place.get('firstLine')}: {cause}", 0
