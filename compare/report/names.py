"""What the verdict calls each solver: a short form of its label, starred if it has a footnote."""

import re
from collections.abc import Sequence

from compare.analysis.groups import Group
from compare.analysis.study import Study
from compare.report.caveats import adapter_notes, note_sentences

LONGEST_WHOLE = 24  # Labels are shortened only if one of them has more characters than this.

# A part of a label, such as a folder or an option, with the separators that come before it.
_PART = re.compile(r"( on |[:,/ ]*)([^:,/ ]+)")
LabelParts = list[tuple[str, str]]


def short_labels(labels: Sequence[str]) -> dict[str, str]:
    """Each label without what it shares with the others, which is mostly a file or some options.

    So `cpsat:workers=1,level=0` and `cpsat:workers=1,level=2` become `level=0` and `level=2`.
    """
    whole = {label: label for label in labels}
    if len(labels) < 2 or max(map(len, labels)) <= LONGEST_WHOLE:
        return whole
    parts = {label: _PART.findall(label) or [("", label)] for label in labels}
    short = {label: _shortened(own, list(parts.values())) for label, own in parts.items()}
    return short if len(set(short.values())) == len(labels) else whole


def _shortened(own: LabelParts, every: list[LabelParts]) -> str:
    first, *rest = own
    # The labels that begin alike are one solver's variants, and lose the options that they share.
    variants = [parts for parts in every if parts[0] == first]
    others = variants if len(variants) > 1 else every
    kept = [part for part in rest if not all(part in other for other in others)]
    if not kept:
        return "".join(first)
    (separator, text), *later = kept
    ending = text + "".join(map("".join, later))
    if len(variants) == len(every):
        return ending
    if separator == ",":  # The first option was left out, so the next one takes over its separator.
        separator, _ = rest[0]
    return "".join(first) + separator + ending


class Names:
    """Names the solvers in a text, and remembers which footnotes that text needs."""

    def __init__(self, study: Study) -> None:
        self._short = short_labels(list(study.solvers))
        self._notes = {group: adapter_notes(group) for group in study.by_kind}
        self._needed: dict[Group, dict[str, str]] = {group: {} for group in study.by_kind}

    def short(self, solver: str) -> str:
        return self._short[solver]

    def starred(self, group: Group, solver: str) -> str:
        """The short name, with a star if the solver has a caveat on its times in this group."""
        name = self.short(solver)
        if solver not in self._notes[group]:
            return name
        self._needed[group][name] = self._notes[group][solver]
        return f"{name}*"

    def footnotes(self) -> list[str]:
        said = [text for notes in self._needed.values() for text in note_sentences(notes)]
        return list(dict.fromkeys(said))
