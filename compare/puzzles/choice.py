"""The flags that choose problems.

A field of `Selection` is a flag of every command that reads problems, a keyword of their Python
functions, and a key of `--config`. To add one, add a field here, and act on it in selection.py.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from compare.errors import BadInput, unknown
from compare.flags import FILE_FORMATS, Flag
from solvers import Board
from solvers.problems.units import RULES

DEFAULT_SAMPLE = 200  # the number of puzzles taken from a named set by default

# The fields of `Selection` that `solve` lacks, since it takes one problem.
NOT_FOR_SOLVING = ("sample", "all", "seed", "shuffle", "puzzles")
# The fields of `Selection` that `sets show` and `load_puzzles` lack, since they list a source as it
# is.
NOT_FOR_LISTING = ("all", "shuffle", "puzzles")


@dataclass(frozen=True)
class Selection:
    """Which problems the user asks for."""

    sets: Annotated[Sequence[str], Flag("A named set; see `compare sets`.", "NAME", "--set")] = ()
    files: Annotated[
        Sequence[str],
        Flag(
            f"Sudoku or models: {FILE_FORMATS}. A file, a folder, or - for standard input.",
            "PATH",
            "--file",
            holds_paths=True,
        ),
    ] = ()
    data: Annotated[
        Sequence[str],
        Flag(
            "Data for a script or a MiniZinc model: a file, a glob or a folder. Each file makes a "
            "problem.",
            "PATH",
            holds_paths=True,
        ),
    ] = ()
    models: Annotated[
        Sequence[str],
        Flag(
            "A script for CP-SAT, CPMpy or python-constraint, which is stopped at its first solve: "
            "file.py, 'file.py ARGUMENT...' or file.py:function, with @ENV for its own "
            "environment. In quotes, :n={8,10} calls it with each value. LABEL=SPEC makes it one "
            "formulation of a problem.",
            "SPEC",
            "--model",
        ),
    ] = ()
    # One problem or many, as objects in the caller's memory.
    puzzles: Any = None
    level: Annotated[str | None, Flag("Only this level, or family.", "NAME")] = None
    index: Annotated[int | None, Flag("Only the Nth puzzle, from 1, after --level.", "N")] = None
    sample: Annotated[
        int | None,
        Flag(f"A seeded sample. Default: {DEFAULT_SAMPLE} of a named set, all of a file.", "N"),
    ] = None
    all: Annotated[bool, Flag("The whole of a named set.")] = False
    seed: Annotated[int, Flag("Seeds every random choice. Default: 0.", "S")] = 0
    shuffle: Annotated[
        int,
        Flag("In each puzzle's place, run N copies with digits, rows and columns rearranged.", "N"),
    ] = 0
    rules: Annotated[
        Sequence[str],
        Flag("A rule that the file does not name: diagonal, windoku or latin.", "NAME"),
    ] = ()
    box: Annotated[str | None, Flag("The shape of a box, if it is not the usual one.", "RxC")] = (
        None
    )
    skip_bad: Annotated[
        bool,
        Flag(
            "Go on past malformed puzzles, and take grids whose files say more than was understood."
        ),
    ] = False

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
        _check_at_least("--index", self.index, 1)
        _check_at_least("--sample", self.sample, 1)
        _check_at_least("--shuffle", self.shuffle, 0)
        parse_box(self.box)
        for rule in self.rules:
            if rule not in RULES:
                raise unknown("rule", rule, RULES)

    @staticmethod
    def whole(**flags: Any) -> "Selection":
        """A selection that takes all of a named set, unless the flags ask for a sample."""
        return Selection(all=flags.get("sample") is None, **flags)


def parse_box(box: str | None) -> Board | None:
    """The board that `--box` describes, if it was given."""
    if not box:
        return None
    try:
        return Board.of_box(box)
    except ValueError as error:
        raise BadInput(f"--box: {error}") from None


def _check_at_least(flag: str, value: int | None, least: int) -> None:
    if value is not None and value < least:
        raise BadInput(f"{flag} must be at least {least}")
