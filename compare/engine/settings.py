"""The limits and counts of a run."""

from dataclasses import dataclass, replace
from typing import Any

from compare.errors import BadInput

MAX_SOLUTIONS = 1_000_000  # each one is sent back and verified
MAX_TIMEOUT = 1_000_000
MAX_JOBS = 1024
MAX_SOLVES = 20_000_000  # the report holds every row in memory


@dataclass(frozen=True)
class Settings:
    solutions: int = 1
    timeout: float = 10.0
    memory: int = 2048  # MB, beyond what the loaded solver holds
    repeat: int = 1  # passes over all puzzles; --repeat times --solver-seeds
    seed: int = 0
    solver_seeds: int = 0  # the passes take turns with the seeds from 1 to this

    def __post_init__(self) -> None:
        if not 0 < self.timeout <= MAX_TIMEOUT:
            raise BadInput(f"--timeout must be above 0 and at most {MAX_TIMEOUT:,} seconds")
        plain = {  # a caller's numpy numbers could not be stored
            "timeout": float(self.timeout),
            "solutions": check_range("solutions", self.solutions, MAX_SOLUTIONS),
            "repeat": check_range("repeat", self.repeat, MAX_SOLVES),
            "memory": check_range("memory", self.memory, 1 << 30),
            "seed": check_range("seed", self.seed, 2**63 - 1, -(2**63)),
            "solver_seeds": check_range("solver-seeds", self.solver_seeds, MAX_SOLVES, 0),
        }
        vars(self).update(plain)

    def changed(self, **flags: Any) -> "Settings":
        """With other values, as the flags mean them: `repeat` is for each seed."""
        seeds = flags.get("solver_seeds", self.solver_seeds)
        each = flags.get("repeat", self.repeat // (self.solver_seeds or 1))
        return replace(self, **flags | {"repeat": each * max(seeds, 1)})

    def solver_seed(self, repeat: int) -> int | None:
        return (repeat - 1) % self.solver_seeds + 1 if self.solver_seeds else None


def check_range(flag: str, value: int, most: int, least: int = 1) -> int:
    if not least <= value <= most or value % 1:
        raise BadInput(f"--{flag} must be a whole number from {least:,} to {most:,}, not {value}")
    return int(value)
