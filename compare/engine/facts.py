"""What is known of a loaded solver, and whether it is still the same one."""

from dataclasses import dataclass, field
from pathlib import Path

from solvers import sources


@dataclass
class SolverInfo:
    """What a worker reports about the solver that it has loaded. run.json stores it."""

    version: str  # the version of the solver's library
    digest: str  # a digest of the solver's own files
    counts: bool  # whether it can look for more than one solution
    deterministic: bool
    floor_s: float  # the clock's overhead: the time reported for a solver that does nothing
    startup_s: float = 0.0
    files: list[str] = field(default_factory=list)
    # What the adapter has found out about the solver, such as the grid shape that a function takes.
    found: dict[str, str] = field(default_factory=dict)
    whole_digest: bool = False  # whether `digest` covers all the files (true from format 3 on)
    engine: str = ""  # the engine that the solver's adapter declares
    # `why` tries changing these options to find the cause of a wrong answer.
    switches: list[str] = field(default_factory=list)
    takes_seed: bool = False
    languages: list[str] = field(default_factory=list)  # the languages in which it takes originals
    threads: int = 1  # the number of threads that the solver declares; 0 means every core

    def change_from(self, before: "SolverInfo", ignore_files: bool = False) -> str:
        """Say how this solver differs from the one loaded `before`, or return "" if it does not."""
        if self.version != before.version:
            return f"its library is {self.version}, not {before.version}"
        if before.whole_digest and self.digest != before.digest and not ignore_files:
            return "its files have changed"
        return ""

    def is_built_in(self) -> bool:
        """Whether all the solver's files belong to compare, so that an upgrade may change them."""
        return bool(self.files) and all(Path(f).is_relative_to(sources.OURS) for f in self.files)
