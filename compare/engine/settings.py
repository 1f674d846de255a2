"""The limits and counts of a run, and the flags that set them."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

from compare.errors import BadInput
from compare.flags import Flag

MAX_SOLUTIONS = 1_000_000  # There is a limit because every solution is sent back and verified.
MAX_TIMEOUT = 1_000_000
MAX_JOBS = 1024
MAX_SOLVES = 20_000_000  # There is a limit because the report holds every row in memory.

# `gate` and `history` do not take these fields, since they decide themselves how often to solve.
NOT_FOR_GATES = ("repeat", "solver_seeds")


@dataclass(frozen=True)
class Settings:
    """What each solve is asked for, what it may use, and how often it is done."""

    solutions: Annotated[int, Flag("Count up to N; 2 proves uniqueness. Default: 1.", "N")] = 1
    timeout: Annotated[float, Flag("Wall time. Default: 10.", "SECONDS")] = 10.0
    memory: Annotated[int, Flag("Beyond what the loaded solver holds. Default: 2048.", "MB")] = 2048
    # Unlike the flag, the field counts all passes over the problems. So it is --repeat times
    # --solver-seeds.
    repeat: Annotated[int, Flag("Solve each puzzle N times. Default: 1.", "N")] = 1
    # The flag --seed, which `Selection` declares, also seeds the order of the solves.
    seed: int = 0
    solver_seeds: Annotated[
        int, Flag("Run each solver that takes a seed with the seeds 1 to N.", "N")
    ] = 0

    def __post_init__(self) -> None:
        if not 0 < self.timeout <= MAX_TIMEOUT:
            raise BadInput(f"--timeout must be above 0 and at most {MAX_TIMEOUT:,} seconds")
        # The values are converted to plain numbers, since numpy's numbers cannot be put in JSON.
        vars(self).update(
            timeout=float(self.timeout),
            solutions=check_range("solutions", self.solutions, MAX_SOLUTIONS),
            repeat=check_range("repeat", self.repeat, MAX_SOLVES),
            memory=check_range("memory", self.memory, 1 << 30),
            seed=check_range("seed", self.seed, 2**63 - 1, least=-(2**63)),
            solver_seeds=check_range("solver-seeds", self.solver_seeds, MAX_SOLVES, least=0),
        )

    def changed(self, **flags: Any) -> "Settings":
        """A copy with the values of these flags. The flag `repeat` is a count for each seed, so it
        is multiplied by the number of seeds."""
        seeds = flags.get("solver_seeds", self.solver_seeds)
        repeats_per_seed = flags.get("repeat", self.repeat // (self.solver_seeds or 1))
        return replace(self, **flags | {"repeat": repeats_per_seed * max(seeds, 1)})

    def solver_seed(self, repeat: int) -> int | None:
        """The seed that solvers get in a pass. The passes go through the seeds in turn."""
        if not self.solver_seeds:
            return None
        return (repeat - 1) % self.solver_seeds + 1


def check_range(flag: str, value: int, most: int, least: int = 1) -> int:
    if not least <= value <= most or value % 1:
        raise BadInput(f"--{flag} must be a whole number from {least:,} to {most:,}, not {value}")
    return int(value)
