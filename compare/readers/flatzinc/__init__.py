"""Reading MiniZinc models, and FlatZinc, which is what they compile to.

This module reads such a file into one of the classes in `original`, which keep it unchanged. The
module `files` gathers a model's files, and `compiler` has MiniZinc check them. The variables that
make up an answer are found by `naming` for a model, and by `flat_outputs` for FlatZinc.

For a translation, MiniZinc compiles a model with the library in `library/`, which keeps our global
constraints whole. Then `parsing` reads the FlatZinc, `lowering` turns its constraints into trees
with the table in `predicates`, and `inlining` puts back the expressions that the compiler took
apart.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from compare.readers import streams
from compare.readers.entry import Entry
from compare.readers.flatzinc import files, naming, source
from compare.readers.flatzinc.compiler import (
    CHECK_ONLY,
    MAX_FLATZINC,
    TOO_LONG,
    Compiler,
    CompilerError,
    PastLimit,
    require_minizinc,
    with_any_library,
)
from compare.readers.flatzinc.files import data_files
from compare.readers.flatzinc.flat_outputs import FlatOutputs
from compare.readers.flatzinc.lowering import Lowering
from compare.readers.flatzinc.original import FlatZincOriginal, MiniZincOriginal
from compare.readers.flatzinc.suite import Suite
from compare.readers.found import Bad, Found, Notice
from compare.readers.streams import OtherFile, Unreadable, suffix_of, title_of
from solvers.minizinc.outputs import MAX_VALUES, TOO_MANY, Output
from solvers.minizinc.program import Message
from solvers.problems.declarations import MAX_VARIABLES
from solvers.problems.objective import Sense

__all__ = ["Suite", "data_files", "read_flatzinc", "read_minizinc"]

RANDOM = "it draws random numbers, so MiniZinc always gets one seed, as does its solver"
SENSES: dict[str, Sense] = {"sat": "", "min": "minimize", "max": "maximize"}


def read_flatzinc(text: TextIO, name: str) -> Iterator[Found]:
    try:
        yield Entry(_flatzinc(text.read(MAX_FLATZINC + 1), title_of(name)), id=title_of(name))
    except Unreadable as error:
        yield Bad(error.line, str(error))


def _flatzinc(text: str, title: str) -> FlatZincOriginal:
    if len(text) > MAX_FLATZINC:
        raise Unreadable(TOO_LONG)
    flat = FlatOutputs(text)
    if flat.is_plain and flat.variable_count <= MAX_VARIABLES:
        Lowering(text)  # The result is unused. Lowering is done here only to check the types.
    about = _about(title, [f"{title}.fzn"], flat.outputs, flat.is_fractional)
    about |= {"objective": flat.objective, "unprinted": flat.unprinted}
    return FlatZincOriginal({f"{title}.fzn": text.encode()}, flat.sense, about)


def _about(
    title: str, given: list[str], outputs: Sequence[Output], is_fractional: bool
) -> dict[str, Any]:
    if sum(output.size for output in outputs) > MAX_VALUES:
        raise Unreadable(TOO_MANY)
    described = [asdict(output) for output in outputs]
    return {"title": title, "given": given, "outputs": described, "fractional": is_fractional}


def read_minizinc(text: TextIO, name: str, data: Sequence[Path]) -> Iterator[Found]:
    """Read a MiniZinc model as one problem for each data file, or as one problem if it has none."""
    require_minizinc(name)
    try:
        texts = files.with_includes(Path(name), files.checked(streams.whole(text, 0)))
    except Unreadable as error:
        yield Bad(error.line, str(error))
        return
    if not data:
        yield from InstanceReader(texts, title_of(name), None).read()
    stems = [title_of(file.name) for file in data]
    for file, stem in zip(data, stems, strict=True):
        label = stem if stems.count(stem) == 1 else file
        yield from InstanceReader(texts, f"{title_of(name)}/{label}", file).read()


class Checked(NamedTuple):
    outputs: list[Output]
    sense: Sense
    is_fractional: bool
    warnings: list[CompilerError]


class InstanceReader:
    """Reads one model with one data file, or with none."""

    def __init__(self, texts: dict[Path, str], title: str, data: Path | None) -> None:
        self.texts, self.title, self.data = texts, title, data
        self.files = files.stored(texts)
        self.given = list(self.files)[:1]
        self.data_name = ""
        if data:
            self.data_name = f"data/{title_of(data.name)}{suffix_of(data.name)}"
            self.given.append(self.data_name)

    def read(self) -> Iterator[Found]:
        try:
            self.add_data()
            is_random = any(
                source.draws_random_numbers(each.decode()) for each in self.files.values()
            )
            with Compiler(self.files, self.given, is_random) as compiler:
                checked = self.check(compiler)
            about = _about(self.title, self.given, checked.outputs, checked.is_fractional)
            about |= {"is_random": is_random, "notes": [RANDOM] if is_random else []}
        except CompilerError as failure:
            line, cause = self.placed(failure)
            if "data file?" in cause and not self.data:
                raise OtherFile(f"{cause} Give one with --data FILE.dzn", line) from None
            yield Bad(line, cause)
            return
        except Unreadable as error:
            yield Bad(*self.placed(CompilerError(str(error))))
            return
        if not checked.outputs and not any(map(source.has_solve_item, self.texts.values())):
            # The file is probably one that another model includes.
            raise OtherFile("it has no variables and no solve item")
        for line, cause in dict.fromkeys(map(self.placed, checked.warnings)):
            yield Notice(line, cause)
        yield Entry(MiniZincOriginal(self.files, checked.sense, about), id=self.title)

    def add_data(self) -> None:
        if self.data:
            try:
                self.files[self.data_name] = files.text_of(self.data).encode()
            except Unreadable as error:
                raise CompilerError(
                    str(error), self.data_name if error.line else "", error.line
                ) from None

    def placed(self, failure: CompilerError) -> tuple[int, str]:
        """Return the model's line at which a failure lies, and the message for it. If the failure
        lies in another file, the line is 0, and the message names that file and its line.
        """
        given = f"with {self.data}: " if self.data else ""
        cause = failure.cause
        if self.data:
            cause = cause.replace(self.data_name, str(self.data))
        if failure.file in ("", self.given[0]):
            return failure.line, given + cause
        file = "its" if failure.file == self.data_name else f"{failure.file},"
        return 0, f"{given}{file} line {failure.line}: {cause}"

    def check(self, compiler: Compiler) -> Checked:
        """Have MiniZinc check the model, and report its outputs, its sense and its warnings.

        Our library is tried first, since it decomposes few constraints and so compiles quickly.
        """
        with suppress(CompilerError):
            return self.check_with(compiler, compiler.our_library())
        return with_any_library(lambda library: self.check_with(compiler, library))

    def check_with(self, compiler: Compiler, library: list[str]) -> Checked:
        """Check the model with one library. The model is compiled in full, since only that finds
        every failed assertion.
        """
        interface = compiler.interface(library)
        sense = SENSES[interface["method"]]
        outputs = self.shapeless_outputs(compiler, library, interface["output"])
        query = naming.shape_query(outputs, bool(sense))
        reply, warnings = "", []
        try:
            for message in compiler.messages([*library, *CHECK_ONLY], first=query):
                if message["type"] == "trace" and str(message["message"]).startswith(naming.SHAPES):
                    reply = message["message"]
                elif message["type"] == "warning" and _concerns_the_model(message):
                    cause = f"MiniZinc warns: {compiler.text_of(message)}"
                    warnings.append(CompilerError(cause, *compiler.place_of(message)))
        except PastLimit:
            # Passing a limit is no error once the query is answered, since we have what we need.
            # The model may still compile with another library, or without our limits.
            if not reply:
                raise
        # Without a reply, MiniZinc must have stopped before it reached the query, because a
        # declaration already rules out every solution.
        if not reply:
            return Checked([], sense, False, warnings)
        outputs, is_fractional = naming.read_shapes(outputs, reply)
        return Checked(outputs, sense, is_fractional, warnings)

    def shapeless_outputs(
        self, compiler: Compiler, library: list[str], printed: naming.Types
    ) -> list[Output]:
        declared: dict[str, source.SourceDeclaration] = {}
        for text in self.texts.values():
            declared |= source.declarations(text)
        names = naming.answered(printed, declared)
        types = printed
        if not set(names) <= set(printed):
            types = compiler.types(library)
        return [naming.shapeless(name, types[name]) for name in names]


def _concerns_the_model(warning: Message) -> bool:
    """Whether a warning is about the user's model. A warning that names no location is about an old
    solver's library instead.
    """
    return bool(warning.get("stack") or warning.get("location", {}).get("filename"))
