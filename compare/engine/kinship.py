"""Which solvers are the same underneath, and so cannot confirm each other's claims."""

import re
import sys
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from compare.engine import registry
from compare.engine.facts import SolverInfo
from compare.engine.specs import Spec
from compare.errors import CannotRun
from compare.verify.originals import VerifiableOriginal
from solvers import Model, Problem, Puzzle, Solver, sources
from solvers.interop.foreign.competition import Competitor
from solvers.passes.portable import portable
from solvers.problems.expression import conjuncts
from solvers.worker.loading import PROGRAMS


class Lineage(NamedTuple):
    names: frozenset[str]  # of the adapters and engines that it is, or may be, made of
    built_in: bool
    adapter: type[Solver] | None = None  # through which it gets its problems, if any
    languages: tuple[str, ...] = ()

    def confirms(self, claimant: "Lineage") -> bool:
        """Only a built-in solver can. Of another we know too little: it may be a copy of the
        claimant, or say "none" of every puzzle.
        """
        return self.built_in and self.names.isdisjoint(claimant.names)

    def takes(self, problem: Problem) -> bool:
        """Whether it gets this original as it is."""
        return problem.form in self.languages

    def on(self, problem: Problem) -> "Lineage":
        """With the names of the rewritings that this problem goes through on its way to it."""
        if isinstance(problem, VerifiableOriginal):
            if self.takes(problem) or not problem.is_translatable():
                return self
            return self._replace(names=self.names | {"translation"}).on(problem.as_model())
        if self.adapter is None:
            return self
        imported = _imported_by(self.adapter.__module__)
        if isinstance(problem, Puzzle):
            names = imported & {"placements"}
        else:
            model = problem.as_model()
            names = {f"{name} decomposed" for name in model.globals - set(self.adapter.globals)}
            names |= {"portable"} if "portable" in imported and _is_rewritten(model) else set()
        return self._replace(names=self.names | names) if names else self


@cache
def _imported_by(module: str) -> set[str]:
    return {file.stem for file in sources.files_of(sys.modules[module])}


@lru_cache(16)
def _is_rewritten(model: Model) -> bool:
    return list(portable(model)) != [part for tree in model.trees for part in conjuncts(tree)]


def lineage_of(spec: Spec, facts: SolverInfo | None = None) -> Lineage:
    """`facts` tell its engine, its library and its files, once it has been loaded."""
    if spec.built_in:
        adapter = registry.adapter(spec.name).solver
        engine = facts.engine if facts else adapter.engine
        return Lineage(
            frozenset([spec.name, engine or spec.name]), True, adapter, adapter.languages
        )
    command = spec.recipe.target.split() if spec.recipe.kind in PROGRAMS else []
    signs = [Path(word).name for word in command]  # a folder's name says nothing
    signs += [spec.recipe.library, spec.recipe.pickled.decode("ascii", "replace")]
    if facts:
        signs += [facts.engine, facts.version]
        for file in facts.files:
            with suppress(OSError):
                signs += [name for _, name in sources.imports_in(Path(spec.folder, file))]
    words = set(re.findall(r"[a-z0-9]+", " ".join(signs).lower()))
    words |= {re.sub("^py|(py|2)$", "", word) for word in words}  # pychoco, highspy, constraint2
    for name in words.intersection(registry.names()):
        with suppress(CannotRun):
            words.add(registry.adapter(name).solver.engine)
    adapter = Competitor if spec.recipe.kind == "xcsp3" else Solver
    return Lineage(frozenset(words), False, adapter, tuple(facts.languages) if facts else ())
