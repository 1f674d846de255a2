"""`compare.diff`: whether models have the same solutions as a reference."""

import glob
import re
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from compare.api.arguments import checking_arguments
from compare.api.diff_sources import ModelSource, data_for, sources_of
from compare.diagnosis.diff.comparing import DEFAULT_TIMEOUT as DEFAULT_TIMEOUT
from compare.diagnosis.diff.comparing import compare_solutions
from compare.diagnosis.diff.decider import Decider
from compare.diagnosis.diff.pairing import NothingShared
from compare.diagnosis.diff.result import Allow, DataResult, DiffOutcome, ModelResult
from compare.engine.settings import Settings
from compare.errors import BadInput, unknown
from compare.flags import AnyPath, Names
from compare.readers.entry import Entry
from compare.report.differences import class_document, model_document
from compare.report.document import Document
from compare.report.forms.html import render_for_notebook, render_html
from compare.report.forms.markdown import render_markdown
from compare.report.forms.terminal import render_terminal
from compare.runs.files import REPORT, make_folder, write_whole
from compare.runs.writer import new_folder
from compare.text import plural, warn

RESULT = "diff.json"
PAGES = "models"  # the subfolder that has a page for each model


@dataclass(repr=False)
class Diff:
    """The result of `diff`. `models` has an entry for each model but the reference."""

    reference: str
    folder: Path
    allow: Allow | None
    strict: bool
    is_class: bool  # whether `others` had a glob or several models, as for a class of students
    models: list[ModelResult] = field(default_factory=list)

    @property
    def exit_code(self) -> int:
        outcomes = {model.outcome for model in self.models}
        if outcomes & {DiffOutcome.DIFFERENT, DiffOutcome.ERROR}:
            return 1
        return 2 if self.strict and DiffOutcome.CANNOT_TELL in outcomes else 0

    @property
    def report(self) -> Path:
        return self.folder / REPORT

    @property
    def document(self) -> Document:
        if self.is_class:
            return class_document(self.models, self.reference, self.allow)
        return model_document(self.models[0], self.reference, self.allow)

    def json(self) -> str:
        data = {"reference": self.reference, "allow": self.allow, "models": self.models}
        return msgspec.json.format(msgspec.json.encode(data)).decode()

    def markdown(self) -> str:
        return render_markdown(self.document)

    def __bool__(self) -> bool:
        """The result is true unless its exit code is a failure, so a test can assert it."""
        return self.exit_code == 0

    def __repr__(self) -> str:
        return render_terminal(self.document).plain

    def _repr_html_(self) -> str:
        return render_for_notebook(self.document)


@checking_arguments
def diff(
    reference: Any,
    *others: Any,
    data: Names = (),
    on: Names = (),
    allow: str | None = None,
    strict: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
    out: AnyPath | None = None,
    progress: Callable[[str], None] | None = None,
) -> Diff:
    """Compare the solutions of each of `others` with those of `reference`.

    A model is a script as for `--model`, a file, or an object of CP-SAT, CPMpy, python-constraint
    or ours. `others` may also be globs and lists. `on` chooses the variables to compare, `allow` is
    "fewer" or "more", and `timeout` is the time for one model on one data file. `progress` is told
    what is being worked on. The result, with every witness, is also written to the folder `out`.
    """
    if allow is not None and allow not in list(Allow):
        raise unknown("--allow", allow, Allow)
    Settings(timeout=timeout)  # This raises BadInput if the timeout is out of range.
    first, models = _sources(reference, others)
    is_class = len(models) > 1 or any(isinstance(each, str) and _is_glob(each) for each in others)
    files = data_for([first, *models], _listed(data))
    if out is not None:
        _refuse_if_taken(Path(out))
    say = progress or (lambda text: None)
    say(f"building {first.label}")
    try:
        problems = {name: first.entries(path) for name, path in files.items()}
    except BadInput as error:
        raise BadInput(f"the reference does not build: {_cause(error)}") from None

    allowed = Allow(allow) if allow else None
    result = None
    with closing(Decider(warn)) as decider:
        comparer = _Comparer(_listed(on), allowed, timeout, decider, say, is_class)
        try:
            for source in models:
                instances = []
                for name, path in files.items():
                    instances += comparer.compare(problems[name], source, name, path)
                if result is None:
                    folder = new_folder("diff") if out is None else Path(out)
                    result = Diff(first.label, folder, allowed, strict, is_class)
                _add(result, ModelResult.of(source.label, instances, allowed))
        except KeyboardInterrupt:
            if result is not None:
                _write(result)
                done = f"{len(result.models):,} of {plural(len(models), 'model')}"
                warn(f"interrupted; the results of {done} are in {result.report}")
            raise
    assert result is not None
    _write(result)
    return result


def _listed(names: Names) -> list[str]:
    assert isinstance(names, Iterable)  # `checking_arguments` has made it a list.
    return list(map(str, names))


def _cause(error: BadInput) -> str:
    """The error's message without its prefix "--model", since `diff` has no such flag."""
    return str(error).removeprefix("--model ")


def _is_glob(text: str) -> bool:
    path = text.partition(":")[0].partition(" ")[0]
    return glob.has_magic(path) and not Path(path).exists()


def _sources(reference: object, others: Iterable[object]) -> tuple[ModelSource, list[ModelSource]]:
    references = sources_of(reference, "the reference")
    if len(references) != 1:
        raise BadInput(f"the reference must be one model, and not {len(references):,}")
    (first,) = references
    models: dict[str, ModelSource] = {}
    for number, other in enumerate(others, 1):
        for source in sources_of(other, f"model {number}"):
            if models.setdefault(source.label, source) != source:
                raise BadInput(f"two models have the label {source.label}")
    # A glob for the students' models often matches the reference too, so that is left out.
    if len(models) > 1:
        models.pop(first.label, None)
    if not models:
        raise BadInput("name at least one model to compare with the reference")
    return first, list(models.values())


def _refuse_if_taken(folder: Path) -> None:
    """Refuse an output folder that is a file, or that holds an earlier result. The earlier result's
    pages would otherwise be mixed with the new ones."""
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"--out: {folder} is a file, not a folder")
    for name in (RESULT, REPORT, PAGES):
        if (folder / name).exists():
            raise BadInput(f"{folder} already holds {name}; choose another --out")


@dataclass
class _Comparer:
    on: list[str]
    allow: Allow | None
    timeout: float
    decider: Decider
    say: Callable[[str], None]
    is_class: bool

    def compare(
        self, references: list[Entry], source: ModelSource, data: str, path: Path | None
    ) -> list[DataResult]:
        """Compare one model with the reference on one data file. If the model makes several
        problems, they are paired with the reference's in order."""
        subject = f"{source.label} on {data}" if data else source.label
        self.say(f"building {subject}")
        try:
            entries = source.entries(path)
        except BadInput as error:
            return [DataResult(data, error=f"it does not build: {_cause(error)}")]
        if len(entries) != len(references):
            counts = f"{plural(len(entries), 'problem')}, and the reference {len(references):,}"
            return [DataResult(data, error=f"it makes {counts}")]

        instances = []
        for number, (ours, theirs) in enumerate(zip(references, entries, strict=True), 1):
            name = data if len(entries) == 1 else ours.id or f"{data} #{number}".strip()
            try:
                difference = compare_solutions(
                    ours.puzzle,
                    theirs.puzzle,
                    on=self.on,
                    allow=self.allow,
                    timeout=self.timeout,
                    decider=self.decider,
                    progress=lambda question: self.say(f"{subject}: {question}"),
                )
            except NothingShared as refusal:
                if not self.is_class:
                    raise
                instances.append(DataResult(name, error=str(refusal)))
            else:
                instances.append(DataResult(name, difference))
        return instances


def _add(result: Diff, model: ModelResult) -> None:
    """Add a model to the result. For a class of models, also write this model's own page now."""
    page = result.report
    if result.is_class:
        stem = re.sub(r"[^\w.]+", "-", model.label).strip("-.")[-100:] or "model"
        taken = {each.page.lower() for each in result.models}
        page = result.folder / PAGES / f"{stem}.html"
        while str(page).lower() in taken:
            page = page.with_stem(f"{page.stem}-")
        make_folder(page.parent)
        write_whole(page, [render_html(model_document(model, result.reference, result.allow))])
    model.page = str(page)
    result.models.append(model)


def _write(result: Diff) -> None:
    make_folder(result.folder)
    write_whole(result.folder / RESULT, [result.json(), "\n"])
    write_whole(result.report, [render_html(result.document)])
