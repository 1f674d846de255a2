"""Turns a `Selection` into the problems of a run, by reading, narrowing, sampling and shuffling
them.
"""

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
from compare.puzzles.choice import DEFAULT_SAMPLE, Selection, parse_box
from compare.puzzles.symmetry import equivalent
from compare.readers import MAX_WARNINGS, Reader, files_in, flatzinc, place
from compare.readers.entry import Entry
from compare.readers.scripts import read_models
from compare.readers.streams import suffix_of
from compare.text import one_line, plural
from compare.verify import rules
from solvers import Board, Original, Problem, Puzzle
from solvers.contract import Unsupported

# The most puzzles in one run, shuffles included. They are all held in memory.
MAX_PUZZLES = 5_000_000

Warn = Callable[[str], None]


@dataclass
class Source:
    """A named set, file, folder or script from which a run took problems."""

    name: str
    path: str = ""  # the path, if it is a user's file or folder
    sha256: str = ""
    available: int = 0  # the problems that --level and --index left
    taken: int = 0  # the available problems that are in the sample
    skipped: int = 0  # the malformed problems that --skip-bad passed over
    noun: str = "puzzle"  # This becomes "problem" if the source has a model that is not a grid.

    def digest(self) -> str:
        """The checksum of the file or folder, or "" if it is gone or can be read only once."""
        known = sets.catalogue().get(self.name)
        if self.path:
            path = Path(self.path)
        elif known and not known.origins:  # a downloaded set has been checked by its own checksum
            path = known.path
        else:
            return ""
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


def select(selection: Selection, warn: Warn) -> tuple[list[Source], list[Entry]]:
    """Read all the problems that a selection asks for, and say where they came from."""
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


def sources(selection: Selection, warn: Warn) -> Iterator[tuple[Source, Iterator[Entry]]]:
    """Yield each source with an iterator over its chosen problems. The source's counts are complete
    only once that iterator is exhausted.
    """
    taken = 0
    for source, entries in _sources(selection, warn):
        yield source, entries
        taken += source.taken
    if not taken and selection.skip_bad:
        raise BadInput("every puzzle was bad, so --skip-bad has left none")
    if not taken:
        raise BadInput("these flags leave no problem")


def reader_for(selection: Selection, warn: Warn, data: Sequence[Path] = ()) -> Reader:
    """A reader that follows --box, --skip-bad and --rules. `data` is for MiniZinc models."""
    return Reader(warn, parse_box(selection.box), selection.skip_bad, selection.rules, data)


def _sources(selection: Selection, warn: Warn) -> Iterator[tuple[Source, Iterator[Entry]]]:
    """Yield each source with its chosen problems. The named sets come first, then the files, the
    scripts, and the problems in memory.
    """
    files = _distinct(selection.files)
    named = [sets.named(name) for name in dict.fromkeys(selection.sets)]
    data = _minizinc_data(selection, files)
    name_counts = Counter([*map(_short_name, files), *(known.name for known in named)])

    for known in named:
        yield _named_set(known, selection, warn, data)
    for file in files:
        path = "" if file == "-" else str(Path(file).absolute())
        name = _short_name(file)
        if name_counts[name] > 1:
            name = path
        source = Source(one_line(name), path)
        reader = reader_for(selection, warn, data)
        yield source, _chosen(source, reader, reader.read(file), selection)
    for name, entries in read_models(selection.models, warn, selection.data).items():
        source = Source(name)
        yield source, _chosen(source, reader_for(selection, warn, data), entries, selection)
    if selection.puzzles is not None:
        source = Source("given" if "puzzles" in name_counts else "puzzles")
        reader = reader_for(selection, warn, data)
        yield source, _chosen(source, reader, reader.read_objects(selection.puzzles), selection)


def _named_set(
    known: sets.PuzzleSet, selection: Selection, warn: Warn, data: Sequence[Path]
) -> tuple[Source, Iterator[Entry]]:
    path = known.fetch(warn)
    if not selection.all and selection.sample is None:
        selection = replace(selection, sample=DEFAULT_SAMPLE)
    # A bundled set has clashing givens on purpose, so it is read without warnings, unless the user
    # has changed its rules.
    is_as_bundled = not (known.origins or selection.box or selection.rules)
    reader = reader_for(selection, _ignore if is_as_bundled else warn, data)
    entries = reader.read_objects(known.listed()) if known.part else reader.read(path)
    source = Source(known.name)
    return source, _chosen(source, reader, entries, selection)


def _ignore(warning: str) -> None:
    pass


def _distinct(files: Iterable[str | Path]) -> list[str]:
    """Each file once, under the first name by which it was given."""
    by_real_path: dict[str, str] = {}
    for file in map(str, files):
        by_real_path.setdefault(file if file == "-" else os.path.realpath(file), file)
    return list(by_real_path.values())


def _short_name(file: str) -> str:
    return "stdin" if file == "-" else Path(file).absolute().name


def _minizinc_data(selection: Selection, files: list[str]) -> list[Path]:
    """The files of --data, if there is a MiniZinc model to take them. The data files of scripts are
    found when the scripts are read.
    """
    if not selection.data:
        return []
    found = [each for file in files for each in files_in(Path(file))]
    if any(suffix_of(each.name) == ".mzn" for each in found):
        return flatzinc.data_files(selection.data)
    if not selection.models:
        raise BadInput("--data goes with --model SCRIPT.py, or with --file MODEL.mzn")
    return []


def translated(entry: Entry) -> Entry:
    """The entry with its problem replaced by the translation, if that problem is an original."""
    if not isinstance(entry.puzzle, Original):
        return entry
    try:
        return replace(entry, puzzle=entry.puzzle.as_model())
    except Unsupported as refusal:
        raise BadInput(f"{entry.id or entry.file}: {refusal}") from None


def _shuffled(entry: Entry, shuffle: int, seed: int) -> Entry:
    """A copy of the entry under a random symmetry. The symmetry depends only on the problem,
    `shuffle` and `seed`.
    """
    problem = entry.puzzle
    name = problem if problem.form == "classic" else problem.key
    puzzle, solution = equivalent(problem, entry.solution, Random(f"{seed} {shuffle} {name}"))
    return replace(entry, puzzle=puzzle, solution=solution, shuffle=shuffle)


def _chosen(
    source: Source, reader: Reader, entries: Iterable[Entry], selection: Selection
) -> Iterator[Entry]:
    """The entries that are left after narrowing and sampling. `source` counts them."""
    entries = narrowed(source, entries, selection)
    if selection.sample:
        # Some of the reader's checks solve the grid, so they are run only on the entries that are
        # sampled.
        reader.defers_checks = True
        entries = _sampled(entries, selection.sample, Random(selection.seed))
        for entry in entries:
            if entry.deferred_check:
                entry.deferred_check()
                entry.deferred_check = None
    for entry in _checked(entries, reader.warn):
        entry.set = source.name
        source.taken += 1
        if not entry.puzzle.is_grid:
            source.noun = "problem"
        yield entry
    source.skipped = reader.skipped


def narrowed(source: Source, entries: Iterable[Entry], selection: Selection) -> Iterator[Entry]:
    """The entries that --level and --index let through. It is an error if they let none through."""
    level = (selection.level or "").lower()
    other_levels = set()
    matches = 0
    for entry in entries:
        if level and entry.level != level:
            other_levels.add(entry.level)
            continue
        matches += 1
        if selection.index is None or selection.index == matches:
            source.available += 1
            yield entry
    if other_levels and not matches:
        raise unknown(f"level of {source.name}:", level, sorted(other_levels - {""})[:20])
    if matches and not source.available:
        kind = f"{level} puzzle" if level else "puzzle"
        raise BadInput(f"--index {selection.index}: {source.name} has {plural(matches, kind)}")


def _sampled(entries: Iterable[Entry], size: int, rng: Random) -> list[Entry]:
    """Draw a uniform sample of the entries by reservoir sampling, which holds only the sample in
    memory.
    """
    kept: list[Entry] = []
    for seen, entry in enumerate(entries, 1):
        if seen <= size:
            kept.append(entry)
            continue
        slot = rng.random() * seen
        if slot < size:
            kept[int(slot)] = entry
    return sorted(kept, key=lambda entry: entry.index)


def _checked(entries: Iterable[Entry], warn: Warn) -> Iterator[Entry]:
    """Yield the entries, and warn of clashing givens, wrong supplied solutions, and each distinct
    note of the readers.

    They are checked in batches, since the verifier is much quicker on many grids at once.
    """
    entries = iter(entries)
    flaws = 0
    seen_notes = set()
    while batch := list(islice(entries, rules.CHUNK)):
        for entry, flaw in _flaws(batch):
            flaws += 1
            if flaws <= MAX_WARNINGS:
                warn(f"{place(entry.file, entry.line)}: {flaw}")
        for entry in batch:
            for note in entry.puzzle.notes:
                if note not in seen_notes:
                    seen_notes.add(note)
                    warn(f"{entry.id or place(entry.file, entry.line)}: {note}")
        yield from batch
    if flaws > MAX_WARNINGS:
        warn(f"and {flaws - MAX_WARNINGS:,} more like these")


def _flaws(batch: list[Entry]) -> Iterator[tuple[Entry, str]]:
    """Find clashing givens and wrong supplied solutions. A puzzle with either flaw is still run,
    but a wrong solution is dropped.
    """
    grids = [entry for entry in batch if entry.puzzle.is_grid]
    givens = [(entry.puzzle, entry.puzzle.known) for entry in grids]
    for entry, is_consistent in zip(grids, rules.are_solutions(givens, True), strict=True):
        if not is_consistent:
            yield entry, _clash_message(entry.puzzle)
    supplied = [entry for entry in batch if entry.solution]
    solutions = [(entry.puzzle, entry.solution or b"") for entry in supplied]
    for entry, is_right in zip(supplied, rules.are_solutions(solutions), strict=True):
        if not is_right:
            entry.solution = None
            yield entry, "the supplied solution is not one, and is ignored"


def _clash_message(puzzle: Problem) -> str:
    """Say how the givens clash. If they would not clash with another shape of box, suggest that
    shape.
    """
    message = f"the givens clash: {rules.clash(puzzle)}"
    if isinstance(puzzle, Puzzle) and puzzle.form == "classic":
        size = puzzle.board.size
        boards = [Board(rows, size // rows) for rows in range(2, size) if size % rows == 0]
        for board in boards:
            if not rules.clash(Puzzle(board, puzzle.givens)):
                return f"{message}; they would not with --box {board.box}"
    return message
