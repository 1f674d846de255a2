"""Which solvers are the same underneath, and so cannot confirm each other's claims."""

import re
from pathlib import Path
from typing import NamedTuple

from compare.engine.facts import Facts
from compare.engine.specs import Spec
from solvers.worker.loading import PROGRAMS

# Each engine, and the words by which a spec or an import gives it away.
ENGINES = {
    "cpsat": {"cpsat", "ortools"},
    "python-constraint": {"constraint", "constraint2"},
    "smt": {"smt", "z3"},
    "sat": {"sat", "pysat"},
    "mip": {"mip", "highs", "highspy"},
    "cpmpy": {"cpmpy"},
    "bitboard": {"bitboard"},
    "dlx": {"dlx"},
    "mrv": {"mrv"},
    "elimination": {"elimination", "tuples"},  # they share their propagation
}
_IMPORT = re.compile(rb"(?:^|[:;])[ \t]*(?:import|from)[ \t]+(?:[^\n(#]|\([^)]*\))+", re.MULTILINE)
_WORD = re.compile(r"[a-z0-9]+")
MAX_SOURCE = 1 << 22  # bytes of one file that are searched for imports


class Lineage(NamedTuple):
    engines: frozenset[str]  # those that it is known to use
    built_in: bool

    def confirms(self, claimant: "Lineage") -> bool:
        """Only a built-in solver can. Of another we know too little: it may be a copy of the
        claimant, or say "none" of every puzzle.
        """
        return self.built_in and self.engines.isdisjoint(claimant.engines)


def lineage_of(spec: Spec, facts: Facts | None = None) -> Lineage:
    """`facts` tell its library and its files, once it has been loaded."""
    if spec.name and spec.recipe.target.startswith("solvers."):
        backend = (spec.defaults | spec.recipe.options).get("backend", "")
        return Lineage(_engines_in(f"{spec.name} {backend}"), True)
    programs = spec.recipe.target if spec.recipe.kind in PROGRAMS else ""
    words = [word for word in programs.split() if "/" not in word]  # a folder's name says nothing
    if facts:
        words += [facts.version, *(_imports_of(Path(spec.folder, file)) for file in facts.files)]
    words.append(spec.recipe.pickled.decode("ascii", "replace"))  # which names its modules
    engines = _engines_in(" ".join([spec.recipe.library, *words]))
    # CPMpy solves with CP-SAT unless it is told otherwise.
    return Lineage(engines | {"cpsat"} if "cpmpy" in engines else engines, False)


def _engines_in(text: str) -> frozenset[str]:
    words = set(_WORD.findall(text.lower()))
    return frozenset(engine for engine, signs in ENGINES.items() if signs & words)


def _imports_of(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            return b" ".join(_IMPORT.findall(stream.read(MAX_SOURCE))).decode("ascii", "replace")
    except OSError:
        return ""
