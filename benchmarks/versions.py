"""Five kinds of solver, and how much extra work makes each slower by a given share."""

import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

import burdened

import compare

BUILD = "cc -O2 -o mine mine.c"


class Kind(NamedTuple):
    """A kind of solver, and the puzzles that it is measured on."""

    spec: str  # {} is its folder
    set: str
    dose: int  # of extra work that is large enough to measure easily
    sample: int = 200


KINDS = {
    "function": Kind("{}/mine.py:function", "graded", 1000),
    "cpsat": Kind("{}/mine.py:Library", "17hint", 200_000),
    "bitboard": Kind("{}/mine.py:Microseconds", "17hint", 300),
    "C": Kind("pipe:{}/mine", "graded", 300),
    "slow": Kind("{}/mine.py:slow", "graded", 0, 10),
}


def version(folder: str, extra: int) -> None:
    burdened.write(Path(folder), extra)
    subprocess.run(BUILD.split(), cwd=folder, check=True)


def commit(folder: Path, subject: str) -> str:
    git = ["git", "-C", str(folder), "-c", "user.name=compare", "-c", "user.email=none"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", subject, "--allow-empty"]):
        subprocess.run([*git, *words], check=True)
    return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()


def extra_for(kind: Kind, share: float) -> int:
    """Scaled down from a large dose, whose effect is easy to measure. The slow kind's is exact."""
    return round(share * (kind.dose / effect_of(kind) if kind.dose else 1000))


@cache
def effect_of(kind: Kind) -> float:
    version("plain", 0)
    version("dosed", kind.dose)
    new, old = (kind.spec.format(folder) for folder in ("./dosed", "./plain"))
    effect = float(compare.gate(kind.set, [], new, old=old).speeds["ratio"].iloc[0]) - 1
    print(f"{new}: a dose of {kind.dose:,} adds {effect:.1%}", flush=True)
    return effect
