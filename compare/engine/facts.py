"""What is known of a loaded solver, and whether it is still the same one."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from compare.engine.specs import Spec
from compare.text import listing
from solvers import sources


@dataclass
class SolverInfo:
    """What a worker says of the solver that it has really loaded."""

    version: str
    digest: str  # of the solver's own files
    counts: bool
    deterministic: bool
    floor_s: float
    startup_s: float = 0.0
    files: list[str] = field(default_factory=list)
    found: dict[str, str] = field(default_factory=dict)  # such as the shape that a function takes
    whole_digest: bool = False  # in formats 1 and 2 it may be of the first files only
    engine: str = ""  # what its adapter says that it runs on
    takes_seed: bool = False
    languages: list[str] = field(default_factory=list)  # of the originals that it takes

    def change_from(self, before: "SolverInfo") -> str:
        """Why this is not the solver that was loaded before, or "" if nothing says so."""
        if self.version != before.version:
            return f"its library is {self.version}, not {before.version}"
        changed = before.whole_digest and self.digest != before.digest
        return "its files have changed" if changed else ""

    def is_built_in(self) -> bool:
        return bool(self.files) and all(Path(f).is_relative_to(sources.OURS) for f in self.files)

    def change_since(self, recorded: "SolverInfo", spec: Spec, warn: Callable[[str], None]) -> str:
        """The same for a run folder's record, with a warning of what an old one cannot tell."""
        if self.is_built_in():  # its code comes with compare, whose upgrade must strand no run
            return self.change_from(replace(recorded, digest=self.digest))
        if (change := self.change_from(recorded)) or recorded.whole_digest:
            return change
        files = [Path(spec.folder, file) for file in self.files]
        ends = range(1, len(files) + 1)
        covered = next((end for end in ends if sources.digest(files[:end]) == recorded.digest), 0)
        if not covered:
            return "its files have changed"
        if unchecked := [file.name for file in files[covered:]]:
            warn(
                f"{spec.label}: an older compare began this run and kept no digest of "
                f"{listing(unchecked)}, so a change there could not be checked"
            )
        return ""
