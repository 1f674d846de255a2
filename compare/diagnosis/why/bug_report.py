"""Writes the files of `--out`: a small problem on which a solver is wrong, a witness and a script.

Nothing is taken on trust. The problem is read back from its text and given to the solver again,
in a new process, and the script is run.
"""

import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from compare.diagnosis.parts import parts_of
from compare.diagnosis.reduction import Shrinking
from compare.diagnosis.why import scripts
from compare.diagnosis.why.anonymous import ProblemFile, anonymous_files, translated_file
from compare.diagnosis.why.time_limit import TimeLimit
from compare.diagnosis.why.wrong_answers import FaultFindings, evidence_of, fault_test
from compare.engine.environments import python_for
from compare.engine.rows import Row
from compare.errors import BadInput, CannotRun
from compare.readers.cp_sat.original import PROTO, CpSatOriginal
from compare.readers.entry import Entry
from compare.readers.flatzinc.original import MiniZincOriginal
from compare.readers.xcsp3.original import Xcsp3Original
from compare.runs.files import make_folder
from solvers import Problem
from solvers.contract import Unsupported
from solvers.minizinc.outputs import value_of

# If `--out` has one of these endings, it is replaced by the one that the language needs.
SUFFIXES = (".pb.txt", ".pb", ".mzn", ".fzn", ".xml", ".json", ".cnf", ".col", ".py", ".txt")
SUFFIXES_BY_FORM = {
    "cp-sat": [".pb.txt"],
    "minizinc": [".mzn"],
    "flatzinc": [".fzn"],
    "xcsp3": [".xml"],
    "python-constraint": [".py", ".json"],
    "model": [".json", ".cnf", ".col"],
}
START_S = 30  # A script may take this much longer than a solve, to import its library.

Test = Callable[[Problem], Row | None]


@dataclass
class BugReport:
    """The files that have been written. There are none if renaming made the fault vanish."""

    problem: Path | None = None
    witness: Path | None = None
    script: Path | None = None
    # These files hold a translation, which the script uses if the solver does not take the
    # problem's own language.
    others: list[Path] = field(default_factory=list)
    failure: str = ""  # the error that stopped the writing


def stem_of(out: Path) -> Path:
    """`--out` without its ending. All the files' names start with this."""
    ending = next((each for each in SUFFIXES if out.name.endswith(each)), "")
    name = out.name.removesuffix(ending)
    if name in ("", "."):
        raise BadInput(f"--out {out} needs a name before its ending, as in bug{ending}")
    return out.with_name(name)


def check_free(out: Path, problem: Problem) -> None:
    """Refuse to write over any file, which might be the user's own model."""
    try:
        _check_paths(out, problem)
    except OSError as error:
        raise BadInput(f"--out {out} cannot be written: {error.strerror}") from None


def _check_paths(out: Path, problem: Problem) -> None:
    if out.is_dir():
        raise BadInput(f"--out {out} is a folder; name a file in it, as in {out / 'bug'}")
    for folder in out.parents:
        if folder.is_file():
            raise BadInput(f"--out {out} cannot be written, since {folder} is a file")
    endings = [*SUFFIXES_BY_FORM.get(problem.form, [".json"]), ".witness.json", "_show.py"]
    endings += [f"_translated{each}" for each in [*SUFFIXES, ".witness.json"]]
    stem = stem_of(out)
    for path in [out, *(stem.with_name(stem.name + ending) for ending in endings)]:
        if path.exists() or path.is_symlink():
            raise BadInput(f"{path} exists already; choose another --out")


def write_report(wrong: FaultFindings, problem: Problem, out: Path, limit: TimeLimit) -> BugReport:
    with tempfile.TemporaryDirectory(prefix="compare-") as name, fault_test(wrong, limit) as test:
        folder = Path(name)
        for file in _candidates(problem, folder, test, limit):
            row = test(file.problem)
            if row:
                return ReportWriter(wrong, out, folder).write(file, row, test)
    return BugReport()


def _candidates(
    problem: Problem, folder: Path, test: Test, limit: TimeLimit
) -> Iterator[ProblemFile]:
    """Yield the files that might show the fault, best first.

    Shrinking leaves the loops and data of a MiniZinc model whole. So we write them out as single
    constraints and, if the fault stays, shrink the model once more.
    """
    if isinstance(problem, MiniZincOriginal) and problem.is_translatable():
        flat = _translated(problem, problem.language)
        if flat and test(flat.problem):
            parts = parts_of(Entry(flat.problem), unrolls=False)
            shrinking = Shrinking(parts, parts.whole, lambda each: test(each) is not None)
            with limit.share(0.5):
                shrinking.run()
            yield from _readable(parts.original(shrinking.smallest), folder)
            yield flat
    yield from _readable(problem, folder)


def _readable(problem: Problem, folder: Path) -> Iterator[ProblemFile]:
    """Yield a problem's anonymous files, and stop at the first that renaming has made invalid."""
    with suppress(BadInput):
        yield from anonymous_files(problem, folder)


def _translated(problem: Problem, language: str) -> ProblemFile | None:
    with suppress(Unsupported, ValueError):
        return translated_file(problem, language)
    return None


class ReportWriter:
    """Gathers the files in a temporary folder, where the script is tried, and then moves them."""

    def __init__(self, wrong: FaultFindings, out: Path, folder: Path) -> None:
        self.wrong = wrong
        self.out = out
        self.stem = stem_of(out)
        self.folder = folder / "report"
        self.folder.mkdir()

    def write(self, file: ProblemFile, row: Row, test: Test) -> BugReport:
        names = self.add_problem(self.stem.name, file, row)
        script = self.add_script(file, names)
        others: list[str] = []
        languages = self.wrong.facts.languages
        if not script and languages and file.problem.form != languages[0]:
            translated = _translated(file.problem, languages[0])
            again = translated and test(translated.problem)
            if translated and again:
                more = self.add_problem(f"{self.stem.name}_translated", translated, again)
                script = self.add_script(translated, more)
                others = list(more) if script else []
        make_folder(self.stem.parent)
        return BugReport(
            self.publish(names[0]),
            self.publish(names[1]),
            self.publish(script) if script else None,
            list(map(self.publish, others)),
        )

    def add_problem(self, stem: str, file: ProblemFile, row: Row) -> tuple[str, str]:
        """Write a problem and its witness, and return the names of the two files."""
        name, content = stem + file.suffix, file.text.encode()
        if isinstance(file.problem, CpSatOriginal) and self.out.suffix == ".pb":
            name, content = f"{stem}.pb", file.problem.files[PROTO]
        (self.folder / name).write_bytes(content)
        witness = f"{stem}.witness.json"
        text = json.dumps(_values(file.problem, row), indent=2)
        (self.folder / witness).write_text(f"{text}\n")
        return name, witness

    def add_script(self, file: ProblemFile, names: tuple[str, str]) -> str:
        """Write the script, and return its name if it shows the fault."""
        wrong = self.wrong
        text = scripts.script_text(
            file.problem, wrong.spec, wrong.fault.kind, wrong.solutions, *names
        )
        if not text:
            return ""
        name = f"{self.stem.name}_show.py"
        if self.out.suffix == ".py" and self.out.name not in names:
            name = self.out.name
        (self.folder / name).write_text(text)
        command = [python_for(wrong.spec), "-P", str(self.folder / name)]
        timeout = START_S + wrong.settings.timeout
        try:
            done = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=timeout
            )
        except subprocess.TimeoutExpired:
            return ""
        return name if done.stdout.splitlines()[-1:] == [scripts.SHOWN] else ""

    def publish(self, name: str) -> Path:
        path = self.stem.with_name(name)
        try:
            # A file of this name may have appeared since `check_free` looked.
            with path.open("xb") as file:
                file.write((self.folder / name).read_bytes())
        except OSError as error:
            raise CannotRun(f"could not write {path}: {error.strerror}") from None
        return path


def _values(problem: Problem, row: Row) -> dict[str, object]:
    """The witness of a wrong answer, by the names that the problem's file has."""
    values: dict[str, object] = {}
    for place, value in enumerate(evidence_of(row)):
        name, text = problem.value_text(place, value)
        values[name] = value_of(text)
    if isinstance(problem, Xcsp3Original):
        return dict(zip(problem.about["variables"], values.values(), strict=False))
    return values
