"""Four kinds of solver, and how much extra work makes each slower by a given share."""

import subprocess
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import burdened

import compare

BUILD = "cc -O2 -o mine mine.c"


class Kind(NamedTuple):
    spec: str  # {} is its folder
    set: str
    dose: int  # of extra work that is large enough to measure easily


KINDS = {
    "function": Kind("{}/mine.py:function", "graded", 1000),
    "cpsat": Kind("{}/mine.py:Library", "17hint", 200_000),
    "bitboard": Kind("{}/mine.py:Microseconds", "17hint", 300),
    "C": Kind("pipe:{}/mine", "graded", 300),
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
    """Scaled down from four times as much, whose effect is easy to measure."""
    version("plain", 0)
    dose = round(kind.dose * 4 * share / effect_of(kind, kind.dose, 1))
    return round(dose * share / effect_of(kind, dose, 3))


def effect_of(kind: Kind, dose: int, gates: int) -> float:
    version("dosed", dose)
    new, old = (kind.spec.format(folder) for folder in ("./dosed", "./plain"))
    checks = (compare.gate(kind.set, [], new, old=old) for _ in range(gates))
    return mean(float(check.speeds["ratio"].iloc[0]) for check in checks) - 1
