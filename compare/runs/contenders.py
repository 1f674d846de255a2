"""The names of contenders, and how the label given to `--versus` is matched to one of them. A
contender is a solver on one formulation in one run.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from compare.errors import BadInput, unknown
from compare.text import some


def label_in_run(solver: Any, run: str) -> Any:
    """A solver's name when several runs are compared. `solver` may also be a column of labels."""
    return solver + f" ({run})"


def contender(solver: Any, formulation: Any) -> Any:
    """The name of a solver on one formulation. The arguments may also be whole columns."""
    return solver + " on " + formulation


class Contender(NamedTuple):
    """A solver on one formulation in one run. Each contender has its own row in a ranking."""

    label: str
    formulation: str = ""  # This is empty unless several formulations are compared.
    run: str = ""  # This is empty unless several runs are compared.

    @property
    def name(self) -> str:
        name = label_in_run(self.label, self.run) if self.run else self.label
        return str(contender(name, self.formulation) if self.formulation else name)

    @property
    def name_in_its_run(self) -> str:
        return self._replace(run="").name

    @property
    def aliases(self) -> list[str]:
        """The names by which a user may refer to this contender: its full name, and that name with
        some parts left out.
        """
        on_any_formulation = self._replace(formulation="").name
        every = [self.name, self.name_in_its_run, on_any_formulation, *self]
        return [alias for alias in every if alias]


def contenders_of(labels: Iterable[str], formulations: Iterable[str]) -> list[Contender]:
    """The contenders of one run, whose problems have these formulations."""
    distinct = list(dict.fromkeys(formulations))
    if len(set(distinct) - {""}) < 2:
        distinct = [""]
    return [Contender(label, formulation) for label in labels for formulation in distinct]


def _meant_by(label: str, contenders: Sequence[Contender]) -> list[str]:
    """The names of the contenders that a label may stand for."""
    if label in [each.name for each in contenders]:
        return [label]
    return [each.name for each in contenders if label in each.aliases]


def the_one_meant_by(label: str, contenders: Sequence[Contender]) -> str:
    """The name of the contender that `--versus` means. It is an error if the label fits none, or
    several.
    """
    names = _meant_by(label, contenders)
    if not names:
        aliases = dict.fromkeys(alias for each in contenders for alias in each.aliases)
        usable = [alias for alias in aliases if len(_meant_by(alias, contenders)) == 1]
        raise unknown("label for --versus:", label, usable)
    if len(names) > 1:
        raise BadInput(f"--versus {label} fits {some(list(map(repr, names)), 8)}; name one of them")
    return names[0]
