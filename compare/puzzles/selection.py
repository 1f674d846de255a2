"""From sources to the puzzles of a run: narrowing, sampling and shuffling."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from random import Random

from compare.errors import BadInput, unknown
from compare.puzzles import sets
from compare.puzzles.symmetry import equivalent
from compare.readers import MAX_WARNINGS, Reader, files_in, flatzinc, place
from compare.readers.entry import Entry
from compare.readers.scripts import read_models
from compare.text import one_line, plural
from compare.verify import rules
from solvers import Board, Original, Problem, Puzzle
from solvers.contract import Unsupported
from solvers.problems.units import RULES

DEFAULT_SAMPLE = 200
MAX_PUZZLES = 5_000_000  # in one run, shuffles included: they are held in memory

Warn = Callable[[str], None]


@dataclass(frozen=True)
class Selection:
    """Which puzzles are wanted."""

    sets: Sequence[str] = ()
    files: Sequence[str | Path] = ()
    level: str | None = None
    index: int | None = None
    sample: int | None = None
    all: bool = False
    seed: int = 0
    shuffle: int = 0
    box: str | None = None
    skip_bad: bool = False
    rules: Sequence[str] = ()  # added to those of every grid
    puzzles: object = None  # one or many, given in memory
    models: Sequence[str] = ()  # functions that make them
    data: Sequence[str | Path] = ()  # for those functions, and the MiniZinc models among the files

    def __post_init__(self) -> None:
        if not (self.sets or self.files or self.models) and self.puzzles is None:
            raise BadInput(
                "say which puzzles: --set NAME (see `compare sets`), --file PATH or "
                "--model SCRIPT.py"
            )
        if self.models and (self.rules or self.box):
            raise BadInput("--rules and --box are for the grids in a file, and not for --model")
        if self.all and self.sample is not None:
            raise BadInput("give --sample or --all, not both")
        for name, least in (("index", 1), ("sample", 1), ("shuffle", 0)):
            if getattr(self, name) is not None and getattr(self, name) < least:
                raise BadInput(f"--{name} must be at least {least}")
        parse_box(self.box)
        for rule in self.rules:
            if rule not in RULES:
                raise unknown("rule", rule, RULES)


@dataclass
class Source:
    """Where the puzzles of one set came from."""

    name: str
    path: str = ""  # of a user's file or folder
    sha256: str = ""
    available: int = 0  # after --level and --index
    taken: int = 0
    skipped: int = 0
    noun: str = "puzzle"  # or "problem", if it has a model that is no grid

    def digest(self) -> str:
        """The checksum of the file or folder, or "" if it is gone or can be read only once."""
        known = sets.catalogue().get(self.name)
        if not self.path and (known is None or known.origins):  # a download has a checksum already
            return ""
        path = known.path if known and not self.path else Path(self.path)
        files = [file for file in files_in(path) if file.is_file()]
        total = hashlib.sha256()
        for file in files:
            with file.open("rb") as stream:
                total.update(hashlib.file_digest(stream, "sha256").digest())
        return total.hexdigest() if files else ""

    def __str__(self) -> str:
        if self.taken < self.available:
            whole = f"the {self.available:,} {self.noun}s of {self.name}"
            return f"a seeded sample of {self.taken:,} of {whole}"
        return f"{plural(self.taken, self.noun)} of {self.name}"


def parse_box(box: str | None) -> Board | None:
    try:
        return Board.of_box(box) if box else None
    except ValueError as error:
        raise BadInput(f"--box: {error}") from None


def sources(selection: Selection, warn: Warn) -> Iterator[tuple[Source, Iterator[Entry]]]:
    """Each source with its chosen puzzles. Its counts are known once those have been read."""
    taken = 0
    for source, entries in _sources(selection, warn):
        yield source, entries
        taken += source.taken
    if not taken:
        raise BadInput("every puzzle was bad, so --skip-bad has left none")


def _sources(selection: Selection, warn: Warn) -> Iterator[tuple[Source, Iterator[Entry]]]:
    files = _distinct(selection.files)
    named = [sets.named(name) for name in dict.fromkeys(selection.sets)]
    short = {file: "stdin" if file == "-" else Path(file).absolute().name for file in files}
    uses = Counter([*short.values(), *(known.name for known in named)])

    data = []
    if selection.data:
        found = [each for file in files for each in files_in(Path(file))]
        if any(flatzinc.suffix_of(each.name) == ".mzn" for each in found):
            data = flatzinc.data_files(selection.data)
        elif not selection.models:
            raise BadInput("--data goes with --model SCRIPT.py, or with --file MODEL.mzn")

    def reader(say: Warn) -> Reader:
        return Reader(say, parse_box(selection.box), selection.skip_bad, selection.rules, data)

    for known in named:
        source, path = Source(known.name), known.fetch(warn)
        sample = None if selection.all else selection.sample or DEFAULT_SAMPLE
        # The clashes in a set of ours are meant.
        ours = reader(warn if known.origins or selection.box or selection.rules else lambda _: None)
        entries = ours.read_objects(known.listed()) if known.part else ours.read(path)
        yield source, _chosen(source, ours, entries, selection, sample)
    for file in files:
        absolute = "" if file == "-" else str(Path(file).absolute())
        source = Source(one_line(short[file] if uses[short[file]] == 1 else absolute), absolute)
        yield source, _chosen(source, own := reader(warn), own.read(file), selection)
    for name, made in read_models(selection.models, warn, selection.data).items():
        yield (source := Source(name)), _chosen(source, reader(warn), made, selection)
    if selection.puzzles is not None:
        source, own = Source("given" if "puzzles" in uses else "puzzles"), reader(warn)
        yield source, _chosen(source, own, own.read_objects(selection.puzzles), selection)


def _distinct(files: Iterable[str | Path]) -> list[str]:
    """Each once, under the first of its names."""
    by_place: dict[str, str] = {}
    for file in map(str, files):
        by_place.setdefault(file if file == "-" else os.path.realpath(file), file)
    return list(by_place.values())


def select(selection: Selection, warn: Warn) -> tuple[list[Source], list[Entry]]:
    found: list[Source] = []
    entries: list[Entry] = []
    room = MAX_PUZZLES // max(1, selection.shuffle)
    for source, chosen in sources(selection, warn):
        entries += islice(chosen, room - len(entries) + 1)
        if len(entries) > room:
            raise BadInput(
                f"a run takes at most {MAX_PUZZLES:,} puzzles and shuffles; use --sample"
            )
        source.sha256 = source.digest()
        found.append(source)
    if selection.shuffle:
        copies = range(1, selection.shuffle + 1)
        entries = [_shuffled(entry, n, selection.seed) for entry in entries for n in copies]
    return found, entries


def translated(entry: Entry) -> Entry:
    """The same entry, with an original's translation in its place."""
    if not isinstance(entry.puzzle, Original):
        return entry
    try:
        return replace(entry, puzzle=entry.puzzle.as_model())
    except Unsupported as refusal:
        raise BadInput(f"{entry.id or entry.file}: {refusal}") from None


def _shuffled(entry: Entry, shuffle: int, seed: int) -> Entry:
    problem = entry.puzzle
    name = problem if problem.form == "classic" else problem.key
    puzzle, solution = equivalent(problem, entry.solution, Random(f"{seed} {shuffle} {name}"))
    return replace(entry, puzzle=puzzle, solution=solution, shuffle=shuffle)


def _chosen(
    source: Source,
    reader: Reader,
    entries: Iterable[Entry],
    selection: Selection,
    sample: int | None = None,
) -> Iterator[Entry]:
    entries = narrowed(source, entries, selection)
    if sample := sample or selection.sample:
        entries = _sampled(entries, sample, Random(selection.seed))
    for entry in _checked(entries, reader.warn):
        entry.set = source.name
        source.taken += 1
        if not entry.puzzle.is_grid:
            source.noun = "problem"
        yield entry
    source.skipped = reader.skipped


def narrowed(source: Source, entries: Iterable[Entry], selection: Selection) -> Iterator[Entry]:
    level = selection.level and selection.level.lower()
    levels, matches = set(), 0
    for entry in entries:
        if level and entry.level != level:
            levels.add(entry.level)
            continue
        matches += 1
        if selection.index in (None, matches):
            source.available += 1
            yield entry
    if level and levels and not matches:
        raise unknown(f"level of {source.name}:", level, sorted(levels - {""})[:20])
    if matches and not source.available:
        kind = f"{level} puzzle" if level else "puzzle"
        raise BadInput(f"--index {selection.index}: {source.name} has {plural(matches, kind)}")


def _sampled(entries: Iterable[Entry], size: int, rng: Random) -> list[Entry]:
    """Reservoir sampling: a fair sample of a stream, holding only the sample."""
    kept: list[Entry] = []
    for seen, entry in enumerate(entries, 1):
        if seen <= size:
            kept.append(entry)
        elif (place := int(rng.random() * seen)) < size:
            kept[place] = entry
    return sorted(kept, key=lambda entry: entry.index)


def _checked(entries: Iterable[Entry], warn: Warn) -> Iterator[Entry]:
    """Warn of clashing givens, which still run, and drop supplied solutions that are none."""
    problems = 0

    def complain(entry: Entry, text: str) -> None:
        nonlocal problems
        problems += 1
        if problems <= MAX_WARNINGS:
            warn(f"{place(entry.file, entry.line)}: {text}")

    entries, noted = iter(entries), set()
    while batch := list(islice(entries, rules.CHUNK)):
        grids = [e for e in batch if e.puzzle.is_grid]
        pairs = [(entry.puzzle, entry.puzzle.known) for entry in grids]
        for entry, clean in zip(grids, rules.are_solutions(pairs, True), strict=True):
            if not clean:
                complain(entry, _clash(entry.puzzle))
        claims = [entry for entry in batch if entry.solution]
        pairs = [(entry.puzzle, entry.solution or b"") for entry in claims]
        for entry, solved in zip(claims, rules.are_solutions(pairs), strict=True):
            if not solved:
                complain(entry, "the supplied solution is not one, and is ignored")
                entry.solution = None
        for entry in batch:
            for note in entry.puzzle.notes:
                if note not in noted:
                    noted.add(note)
                    warn(f"{entry.id or place(entry.file, entry.line)}: {note}")
        yield from batch
    if problems > MAX_WARNINGS:
        warn(f"and {problems - MAX_WARNINGS:,} more like these")


def _clash(puzzle: Problem) -> str:
    hint = ""
    if isinstance(puzzle, Puzzle) and puzzle.form == "classic":
        size = puzzle.board.size
        shapes = [Board(rows, size // rows) for rows in range(2, size) if size % rows == 0]
        fitting = [shape.box for shape in shapes if not rules.clash(Puzzle(shape, puzzle.givens))]
        hint = f"; they would not with --box {fitting[0]}" if fitting else ""
    return f"the givens clash: {rules.clash(puzzle)}{hint}"
