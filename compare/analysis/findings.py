"""What deserves a closer look: disagreements, notable puzzles, and signs of a poor measurement."""

import pandas as pd

from compare.analysis import quality
from compare.text import listing

FEW_PUZZLES = 30
BUSY_SHARE = 0.10  # of the solving time, spent waiting for a processor
DRIFT = 1.5  # of the yardstick, between its 10th and 90th percentile
UNSTABLE = 1.5  # between the slowest and the fastest repeat of the median puzzle

SLOWEST = 20  # solves of each solver, at most, are notable for their time

# Why a solve is notable, worst first. "hard" is for that solver: it may still beat the others.
REASONS = (
    "wrong", "disagreement", "error", "memory", "timeout", "unconfirmed", "hard", "paused",
    "stuck", "",
)  # fmt: skip


def some(names: list[str], most: int = 3) -> str:
    """As in "a, b and 7 others"."""
    return listing(
        names if len(names) <= most + 1 else [*names[:most], f"{len(names) - most} others"]
    )


def disagreements(solves: pd.DataFrame) -> pd.DataFrame:
    """The solves that give different numbers of solutions for a puzzle, or refute each other."""
    split = solves.index.isin(quality.refutations(solves).to_numpy().ravel())
    counting = solves["answered"] & (solves["sense"] == "")
    counts = solves["solutions"].where(solves["status"] == "solved", 0).where(counting)
    if counts.min() < counts.max():
        # Runs may have asked for different numbers, and a formulation may break a symmetry.
        groups = counts.groupby([solves["puzzle"], solves["wanted"], solves["formulation"]])
        split |= (counting & (groups.transform("min") != groups.transform("max"))).to_numpy()
    return solves[split]


def pauses(solves: pd.DataFrame) -> "pd.Series[float]":
    """For how long each solver was ready to run, and the operating system ran something else."""
    return (solves["wall_s"] - solves["cpu_s"] - solves["wait_s"]).clip(lower=0)


def paused(solves: pd.DataFrame) -> "pd.Series[bool]":
    """The answers whose time is mostly a pause, and says little of the puzzle."""
    return solves["answered"] & (pauses(solves) > solves["wall_s"] / 2)


def reasons(solves: pd.DataFrame) -> "pd.Series[int]":
    """What is notable about each solve, as a place in REASONS."""
    places = {reason: place for place, reason in enumerate(REASONS)}
    codes, statuses = pd.factorize(solves["status"])
    found = pd.Series([places.get(status, places[""]) for status in statuses], dtype=int)[codes]
    found.index = solves.index
    answers = solves[["solver", "wall_s"]].assign(own=solves["wall_s"] - pauses(solves))
    answers = answers[solves["timed"]]
    answers = answers[answers["wall_s"] > answers.groupby("solver")["wall_s"].transform("median")]
    count = min(SLOWEST, 1 + solves["case"].nunique() // 10)
    slowest = {
        time: answers.groupby("solver")[time].nlargest(count).index.get_level_values(-1)
        for time in ("own", "wall_s")
    }
    for reason, rows in (
        ("hard", slowest["own"]),
        ("paused", slowest["wall_s"][paused(solves.loc[slowest["wall_s"]])]),
        ("unconfirmed", solves.index[unconfirmed(solves)]),
        ("disagreement", disagreements(solves).index),
    ):
        found[rows] = found[rows].clip(upper=places[reason])
    return found


def notable(solves: pd.DataFrame, most: int) -> list[int]:
    """Up to `most` cases, worst first. `solves` has the column `reason`, from `reasons`."""
    table = solves.groupby("case").agg({"reason": "min", "wall_s": "max"})
    table = table.sort_values(["reason", "wall_s"], ascending=[True, False])
    # A share for each reason first, so that a thousand timeouts leave room for the slowest.
    spare = table.groupby("reason").cumcount() >= most // len(REASONS)
    kept = table.index.isin(spare.sort_values(kind="stable").index[:most])
    return table.index[kept].tolist()


def unconfirmed(solves: pd.DataFrame) -> "pd.Series[bool]":
    return solves["fault"] == "unconfirmed"


def counts(solves: pd.DataFrame) -> pd.DataFrame:
    """For each puzzle that was answered, the solve that says most about how many solutions it has.
    `whole` is false where the count reached the number asked for, so that there may be more.
    """
    answers = solves[solves["answered"] & (solves["sense"] == "")]
    found = answers["solutions"].where(answers["status"] == "solved", 0)
    answers = answers.assign(
        solutions=found, whole=found < answers["wanted"], unconfirmed=unconfirmed(answers)
    )
    answers = answers.sort_values(["solutions", "unconfirmed"], ascending=[False, True])
    return answers.drop_duplicates(["puzzle", "formulation"]).sort_values("case")


def warning_signs(solves: pd.DataFrame, noun: str = "puzzle") -> list[str]:
    """Reasons to trust the times less, in words."""
    found = []
    sizes = solves.groupby("set")["puzzle"].nunique()
    small = [f"{name} has {size}" for name, size in sizes[sizes < FEW_PUZZLES].items()]
    if small and sizes.sum() > 1:  # a verdict on one problem claims nothing of others
        found.append(f"Too few {noun}s for more than rough figures: {some(small)}.")
    timed = solves.drop(columns=["answer", "detail", "counters"])[solves["answered"]]
    crowded = pauses(timed).sum()
    if crowded > max(BUSY_SHARE * timed["wall_s"].sum(), 0.02):
        share = crowded / timed["wall_s"].sum()
        found.append(f"A busy machine: the solvers waited for a processor {share:.0%} of the time.")
    yardsticks = timed.groupby(["solver", "host"])["yardstick_s"]
    if (drift := (yardsticks.quantile(0.9) / yardsticks.quantile(0.1)).median()) > DRIFT:
        found.append(f"The machine's speed varied {drift:.1f}-fold during the run.")
    if len(timed) and timed["repeat"].max() > 1:
        repeats = timed.groupby(["solver", "case", "seed"])["time_s"]
        spreads = (repeats.max() / repeats.min()).groupby("solver").median()
        spreads = spreads[spreads > UNSTABLE].sort_values(ascending=False)
        if len(spreads):
            found.append(
                f"Unstable repeats: the time of {some(list(spreads.index))} typically varies "
                f"up to {spreads.max():.1f}-fold on a {noun}."
            )
    if doubted := int(unconfirmed(solves).sum()):
        found.append(
            f"Unconfirmed claims: {doubted:,}, which no second solver has checked to the end."
        )
    return found
