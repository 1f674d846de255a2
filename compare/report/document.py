"""A report as a document, which says what to show and leaves open how it looks.

Every command builds one document, and `compare.report.forms` renders it. So the terminal, Markdown,
LaTeX and the page cannot differ in their figures or their verdict. All texts are plain: each form
escapes them in its own way.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple


class Tone(StrEnum):
    """How a text stands out. The values are classes of the page's style sheet."""

    PLAIN = ""
    MUTED = "note"  # an explanation, or a row that is not ranked
    BEST = "best"  # the best figure of its row
    FASTER = "faster"
    SLOWER = "slower"
    DOUBT = "doubt"  # a warning, or a verdict of "cannot tell"
    BAD = "bad"  # a wrong answer, or a failed check


class Cell(NamedTuple):
    """One cell of a table."""

    text: str
    # This is the figure's interval, or another detail. A terminal shows it only with --verbose.
    small_print: str = ""
    tone: Tone = Tone.PLAIN
    solver: str = ""  # the solver that the cell names, whose plot mark the page adds


def cells(*texts: str) -> list[Cell]:
    return [Cell(text) for text in texts]


@dataclass(frozen=True)
class Table:
    """A table, whose first column names the rows. A form that has too little room for all the
    columns splits the table, and repeats that first column in each part.
    """

    headings: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    title: str = ""
    notes: Sequence[str] = ()
    # These columns hold words, which are set on the left and may wrap. The others hold figures.
    text_columns: Collection[int] = (0,)
    style: str = ""  # a class of the page's style sheet


class SolveLink(NamedTuple):
    """A solve that the page can open: its trial, which is one repeat of a case, and its solver."""

    trial: int
    solver: str


@dataclass(frozen=True)
class Paragraph:
    """One or more sentences."""

    text: str
    tone: Tone = Tone.PLAIN
    solve: SolveLink | None = None


def note(text: str) -> Paragraph:
    return Paragraph(text, Tone.MUTED)


@dataclass(frozen=True)
class Verbatim:
    """Lines that keep their layout and are never wrapped, such as code or a grid."""

    text: str


@dataclass(frozen=True)
class Plot:
    """A figure made by `compare.report.styles.chart`. Only the page draws it."""

    chart: dict[str, Any]


@dataclass(frozen=True)
class Gallery:
    """The plots of each ranking, of which the page shows those of one ranking at a time."""

    groups: list[dict[str, Any]]


@dataclass(frozen=True)
class CaseList:
    """The page's table of puzzles, which can be filtered and opens each puzzle with its answers."""

    data: dict[str, Any]  # This is handed to the page's scripts.
    note: str


Block = Paragraph | Table | Verbatim | Plot | Gallery | CaseList
# These blocks need a browser, so the other forms leave them out.
NEEDS_A_BROWSER = (Plot, Gallery, CaseList)


@dataclass(frozen=True)
class Section:
    """A part of the details, under a heading."""

    title: str
    anchor: str  # the section's id in the page
    blocks: Sequence[Block]
    # An urgent section says what went wrong. The terminal always shows its first blocks, and the
    # page's verdict links to it.
    is_urgent: bool = False

    @property
    def printable(self) -> list[Block]:
        return without_plots(self.blocks)


def without_plots(blocks: Sequence[Block]) -> list[Block]:
    return [block for block in blocks if not isinstance(block, NEEDS_A_BROWSER)]


@dataclass(frozen=True)
class Document:
    """A whole report. The verdict, the overview and the notes can be read in ten seconds, and the
    sections hold the details.
    """

    title: str
    verdict: Sequence[Paragraph]  # a few sentences, and then any warning that changes them
    tone: Tone = Tone.PLAIN  # This is BAD for a failure, and DOUBT for "cannot tell".
    overview: Sequence[Block] = ()  # the evidence for the verdict, such as a small table
    notes: Sequence[Block] = ()  # footnotes to the verdict and the overview, or what to do next
    sections: Sequence[Section] = ()
    # The colour and the shape that stand for each solver in the plots.
    marks: dict[str, tuple[str, str]] = field(default_factory=dict)

    def blocks(self) -> Iterator[Block]:
        yield from self.verdict
        yield from self.overview
        yield from self.notes
        for section in self.sections:
            yield from section.blocks
