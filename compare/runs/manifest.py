"""The manifest of a run, stored as run.json. It says what was asked for, and which solvers,
problems and machine were used.
"""

import json
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

import msgspec

from compare.engine.facts import SolverInfo
from compare.engine.machine import Machine
from compare.engine.settings import Settings
from compare.engine.specs import Spec
from compare.errors import BadInput
from compare.puzzles.selection import Source
from compare.readers.known import KnownValues
from compare.runs.columns import FORMAT
from compare.runs.files import MANIFEST, write_whole
from compare.runs.tuning import TuningState

UNCOMMITTED = "-dirty"  # This follows the hash of a commit if the work tree has changed since.


class MadeBy(StrEnum):
    """The command that made a run folder."""

    RUN = "run"
    GATE = "gate"
    HISTORY = "history"
    TUNE = "tune"


@dataclass
class SolverRecord:
    """What the manifest says about one solver."""

    label: str
    spec: str
    kind: str  # how the solver is loaded: adapter, function, cmd, pipe and so on
    options: dict[str, Any] = field(default_factory=dict)  # with the defaults filled in
    folder: str = ""
    loaded: SolverInfo | None = None  # what the solver reported about itself on loading
    commit: str = ""  # the commit that the solver was taken from, in a gate or a history
    subject: str = ""  # that commit's subject line
    # If this is set and the solver does not load, the run goes on without it.
    may_fail: bool = False
    failure: str = ""  # why the solver failed to load or build
    added: str = ""  # when --extend added the solver, or "" if the run began with it
    # The solver is built in, and its code changed before the run was resumed.
    upgraded: bool = False
    # In a gate, this is the peak memory of the solver's processes, as the median over the rounds.
    peak_mb: float = 0.0
    # These are reasons to suspect that this version ran code from outside its own checkout.
    doubts: list[str] = field(default_factory=list)
    # For a solver with several threads: the cores of the smallest machine that it was to run on.
    cores: int = 0

    @staticmethod
    def of(spec: Spec) -> "SolverRecord":
        options = spec.defaults | spec.recipe.options
        return SolverRecord(
            spec.label, spec.text, spec.recipe.kind, options, spec.folder, may_fail=spec.may_fail
        )

    @property
    def threads(self) -> int:
        """The number of threads that the solver declared. If it uses every core, this is the number
        of cores that it had.
        """
        if self.loaded is None:
            return 1
        return self.loaded.threads or self.cores or 1

    @property
    def lacks_cores(self) -> bool:
        return 0 < self.cores < self.threads

    @property
    def version(self) -> str:
        if self.loaded is None:
            return ""
        return self.loaded.version or f"sha256 {self.loaded.digest}"

    @property
    def has_uncommitted_changes(self) -> bool:
        return self.commit.endswith(UNCOMMITTED)

    @property
    def revision(self) -> str:
        """The solver's commit as it is shown to users, or "" if it was not taken from git."""
        if self.has_uncommitted_changes:
            return f"{self.commit[:7]} with uncommitted changes"
        return self.commit[:7]


@dataclass
class Growth:
    """A function that takes longer in the new version. Its times exclude the calls it makes."""

    function: str
    file: str
    line: int
    old_s: float
    new_s: float
    share: float  # its share of the total increase in the functions' times


@dataclass
class Manifest:
    """The whole of run.json. A new field needs a default, so that older folders still open."""

    format: int
    compare: str  # the version of compare that began the run
    started: str
    command: str
    settings: Settings
    shuffle: int
    jobs: int
    cluster: bool
    sources: list[Source]
    puzzles: int  # the number of rows in puzzles.csv
    puzzles_sha256: str
    solvers: list[SolverRecord]
    machine: Machine
    resumed_on: list[Machine] = field(default_factory=list)
    resumed_with: list[str] = field(default_factory=list)  # other versions of compare
    made_by: MadeBy = MadeBy.RUN
    # The number of passes that share one loading of the solvers. With 0, all passes do.
    passes_per_round: int = 0
    versus: str = ""  # the solver with which the report compares all others
    known: KnownValues | None = None  # the published optima and bounds of --known

    # The fields below, except `tuning`, are used only by a gate or a history.
    threshold: float | None = None  # in percent
    memory_threshold: float | None = None
    round_starts: list[int] = field(default_factory=list)  # each round's first `repeat`
    # The rounds, counted from 1, in which each version kept one process for pass after pass.
    long_rounds: list[int] = field(default_factory=list)
    pinned: bool = False  # The versions ran on one core.
    at_once: bool = False  # The versions ran at the same time, and not in turns.
    profile: list[Growth] = field(default_factory=list)
    has_own_models: bool = False  # Each version built its models itself; see models.json.

    tuning: TuningState | None = None  # Only the folder of a tuning has this.

    @property
    def labels(self) -> list[str]:
        return [solver.label for solver in self.solvers]

    def solver(self, label: str) -> SolverRecord:
        return next(solver for solver in self.solvers if solver.label == label)

    @property
    def compares_versions(self) -> bool:
        """Whether the run's solvers are versions of one solver, as in a gate or a history."""
        return self.made_by in (MadeBy.GATE, MadeBy.HISTORY)

    @property
    def is_old_against_new(self) -> bool:
        """Whether the run has just the two versions "old" and "new", as a gate has."""
        return self.made_by == MadeBy.GATE

    @property
    def is_series_of_commits(self) -> bool:
        """Whether each version is compared with the one before it, as in a history."""
        return self.made_by == MadeBy.HISTORY

    @property
    def solves(self) -> int:
        return self.puzzles * len(self.solvers) * self.settings.repeat


def write_manifest(folder: Path, manifest: Manifest) -> None:
    data = asdict(manifest)
    for solver in data["solvers"]:
        if solver["loaded"]:
            del solver["loaded"]["files"]  # Paths on this machine say nothing elsewhere.
    write_whole(folder / MANIFEST, [json.dumps(data, indent=2), "\n"])


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not folder.is_dir():
        raise BadInput(f"{folder}: there is no such folder")
    if not path.is_file():
        raise BadInput(f"{folder} is not a run folder: it has no {MANIFEST}")
    try:
        data = json.loads(path.read_bytes())
        _refuse_newer_format(data)
        manifest = msgspec.convert(data, Manifest)
    except json.JSONDecodeError as error:
        raise BadInput(f"{path}, line {error.lineno}: damaged: {error.msg}") from None
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        raise BadInput(f"{path}: damaged: {error}") from None
    if not manifest.labels or len(set(manifest.labels)) < len(manifest.labels):
        raise BadInput(f"{path}: damaged: the solvers' labels are missing or repeated")
    return manifest


def _refuse_newer_format(data: Any) -> None:
    stored = data.get("format") if isinstance(data, dict) else None
    if isinstance(stored, int) and stored > FORMAT:
        raise BadInput(
            f"it has format {stored}, and this compare reads up to {FORMAT}: "
            "a newer version wrote it, so upgrade"
        )
