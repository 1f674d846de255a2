"""The engine's class for an original, which is a problem in its user's own language. The class adds
the variables, a verifier and perhaps a translation.

Each language has a subclass beside its reader, and `readers/languages.py` lists them.
"""

import hashlib
import json
import marshal
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from compare.text import one_line
from compare.verify.fault import Fault, FaultKind
from solvers import Model, Original, Solution
from solvers.contract import Unsupported
from solvers.problems.objective import Sense, Value
from solvers.problems.problem import Outline
from solvers.problems.showing import name_word, read_pairs, value_word

FOLDER = "originals"  # the subfolder of a run folder that holds the originals
# An original with more variables than this is not translated just to ask a reference.
LARGE = 20_000


class Translation(NamedTuple):
    """An original rewritten as a `Model`, for the solvers that do not accept its language."""

    model: Model
    # This maps a solution of the model to a solution of the original.
    lift: Callable[[Solution], Solution]
    # This maps a solution of the original to the model's variables, with None where it gives no
    # value.
    project: Callable[[Solution], Solution]
    unit: Fraction = Fraction(1)  # The original's objective value is the model's times this factor.

    def better_than(self, value: Value | None) -> Model:
        """The model, restricted to the solutions that beat `value`. That is a value of the
        original's objective.
        """
        if value is None:
            return self.model.better_than(None)
        # The quotient is rounded, because a float only approximates the decimal that it shows.
        units = round(Fraction(value) / self.unit, 6)
        is_minimised = self.model.sense == "minimize"
        return self.model.better_than(math.ceil(units) if is_minimised else math.floor(units))


class Unverifiable(Exception):
    """The original's verifier could not be run. The message says why."""


class VerifiableOriginal(Original):
    """An original whose solutions can be verified. A subclass defines `names`, `translate` and
    `verify`, and also `objective_values` if its problems can have an objective.

    An instance is made from its files, its sense and `about` alone, so that it can be stored in a
    run folder.
    """

    LANGUAGE: ClassVar[str]
    own_solver: ClassVar[str] = ""  # the built-in adapter that accepts the language
    # This is set if `verify` starts a program. `verify` is then not called when a run folder is
    # opened.
    starts_a_program: ClassVar[bool] = False
    # This is set if `verify` starts a program for each solution. To save time, `verify` then gets
    # only the best solution of an optimising solve. When solutions are counted it gets only the
    # first few, provided that our verifier can check the rest on the translation.
    is_slow_to_verify: ClassVar[bool] = False

    def __init__(self, files: Mapping[str, bytes], sense: Sense, about: Mapping[str, Any]) -> None:
        super().__init__(self.LANGUAGE, files, sense, about)
        # This is the original's folder in the last run that stored or loaded it.
        self.stored_in: Path | None = None
        self.misreading = ""  # how the translation has turned out to differ from the original
        # This is the translation once it is made, or a text that says why there is none.
        self._translation: Translation | str | None = None
        self._verdicts: dict[bytes, Fault | None] = {}  # by the digest of a solution

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only the files, the sense and `about`. A cluster's host recomputes the rest."""
        return type(self), (self.files, self.sense, self.about)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, VerifiableOriginal) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return f"<{self.language} original: {len(self.names):,} variables>"

    def translate(self) -> Translation:
        """Make the translation. Raises Unsupported if our notation cannot express the problem."""
        raise NotImplementedError

    def verify(self, solutions: Sequence[Solution]) -> list[Fault | None]:
        """For each solution, a fault, or None if it is valid. Every variable must have a value."""
        raise NotImplementedError

    def objective_values(self, solutions: Sequence[Solution]) -> list[Value]:
        """The objective value of each of these verified solutions. This starts no program."""
        raise NotImplementedError

    def as_data(self) -> "VerifiableOriginal":
        """The same problem, without anything that would run the user's code."""
        return self

    def source_words(self) -> list[str]:
        """The command-line arguments that load this problem again."""
        return ["--file", str(self.stored_in)]

    def check_unchanged(self) -> None:
        """Raise ValueError if the original depends on something outside the run folder that has
        since changed.
        """

    @cached_property
    def key(self) -> str:
        """The original's path inside a run folder. The last part of the path is a digest of the
        original's contents.
        """
        description = json.dumps([self.language, self.sense, self.about], sort_keys=True)
        return f"{FOLDER}/{self._digest(self.files, description)}"

    @cached_property
    def content(self) -> str:
        return self._digest(self.files, self.language)

    def _digest(self, names: Iterable[str], more: str) -> str:
        total = hashlib.sha256(more.encode())
        for name in sorted(names):
            total.update(name.encode() + hashlib.sha256(self.files[name]).digest())
        return total.hexdigest()[:16]

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(self.about.get("notes", ()))

    @property
    def known(self) -> Solution:
        return (None,) * len(self.names)

    @property
    def clues(self) -> int:
        return 0

    @property
    def is_large(self) -> bool:
        return len(self.names) > LARGE

    @property
    def has_been_translated(self) -> bool:
        return isinstance(self._translation, Translation)

    @property
    def translation(self) -> Translation:
        """The translation, which is made on first use. Raises Unsupported if there is none."""
        if self._translation is None:
            try:
                self._translation = self.translate()
            except Unsupported as refusal:
                self._translation = f"it has no translation: {refusal}"
        if isinstance(self._translation, str):
            raise Unsupported(self._translation)
        return self._translation

    def is_translatable(self) -> bool:
        try:
            return bool(self.translation)
        except Unsupported:
            return False

    def as_model(self) -> Model:
        return self.translation.model

    def as_json(self) -> dict[str, Any]:
        return self.as_model().as_json()

    def outline(self, variables: int, constraints: int) -> Outline:
        """An outline for the report, which shows the first lines of the original's first file."""
        text = next(iter(self.files.values())).decode(errors="replace")
        lines = [line for line in text.splitlines() if line.strip()]
        first = [one_line(line, 200) for line in lines[:constraints]]
        return Outline([], first, "", (0, len(lines)))

    def faults_of(self, solutions: Sequence[Solution]) -> list[Fault | None]:
        """For each solution, a fault, or None if it is valid. Unlike `verify`, this method also
        takes incomplete answers, and caches its verdicts.
        """
        digests = list(map(_digest_of, solutions))
        new = {}
        for digest, solution in zip(digests, solutions, strict=True):
            if digest in self._verdicts:
                continue
            if fault := self.missing_value(solution):
                self._verdicts[digest] = fault
            else:
                new[digest] = solution
        if new:
            self._verdicts.update(zip(new, self.verify(list(new.values())), strict=True))
        return [self._verdicts[digest] for digest in digests]

    def missing_value(self, solution: Solution) -> Fault | None:
        if len(solution) != len(self.names):
            reason = f"it has {len(solution):,} values for {len(self.names):,} variables"
            return Fault((), reason, FaultKind.BAD_SOLUTION)
        if isinstance(solution, tuple) and None in solution:
            place = solution.index(None)
            return Fault((place,), f"{self.names[place]} has no value", FaultKind.BAD_SOLUTION)
        return None

    def accept(self, solutions: Iterable[Solution]) -> None:
        """Record these solutions as valid, since our verifier has accepted them on
        the translation.
        """
        for solution in solutions:
            self._verdicts.setdefault(_digest_of(solution), None)

    @property
    def constants(self) -> Mapping[int, Any]:
        """The fixed values that are left out of an answer's text, by the index of the variable."""
        return {}

    @cached_property
    def _words(self) -> list[str]:
        return list(map(name_word, self.names))

    def value_text(self, place: int, value: Any) -> tuple[str, str]:
        return self._words[place], str(value)

    def answer_text(self, solution: Sequence[Any]) -> str:
        """A solution as text, with `name=value` for each variable that has a value and is not a
        constant.
        """
        values = list(solution)
        for place in self.constants:
            values[place] = None
        pairs = [
            f"{name}={value_word(value) if isinstance(value, str) else value}"
            for name, value in zip(self._words, values, strict=False)
            if value is not None
        ]
        return " ".join(pairs)

    def read_answer(self, text: str) -> Solution:
        words = dict(read_pairs(text))
        values = [_value_of(words.pop(name)) if name in words else None for name in self._words]
        if words:
            raise ValueError(f"{next(iter(words)):.60} is not a variable of the problem")
        for place, value in self.constants.items():
            values[place] = value
        return tuple(values)


def _digest_of(solution: Solution) -> bytes:
    return hashlib.sha1(marshal.dumps(solution, 2), usedforsecurity=False).digest()


def _value_of(word: str) -> int | float | str:
    if word.removeprefix("-").isdecimal():
        return int(word)
    if word.startswith('"'):
        return str(json.loads(word))
    if word[-1:].isdigit() and word[0] in "-0123456789" and ".." not in word:
        return float(word)
    return word
