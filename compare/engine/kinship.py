"""Which solvers share code, and so cannot confirm each other's claims.

Two solvers that share an engine, or a rewriting of the problem, can be wrong in the same way.
Their agreement is then no evidence.
"""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from compare.engine import registry
from compare.engine.facts import SolverInfo
from compare.engine.specs import Spec
from compare.errors import CannotRun
from compare.verify.originals import VerifiableOriginal
from solvers import Model, Problem, Puzzle, Solver, sources
from solvers.contract import Pass
from solvers.interop.foreign.competition import Competitor
from solvers.interop.foreign.function import Function
from solvers.minizinc.flatzinc_program import FlatZincProgram
from solvers.passes.portable import portable
from solvers.problems.expression import conjuncts
from solvers.worker.loading import PROGRAMS

# These kinds of program get their problems from our file writers, so they share the passes of those
# adapters. Any other solver of a user's is treated like a function.
_WRITING_ADAPTERS: dict[str, type[Solver]] = {"xcsp3": Competitor, "fzn": FlatZincProgram}


class Lineage(NamedTuple):
    """The code that a solver's answers depend on."""

    # The names of the adapters, engines and rewritings that the solver uses, or may use.
    names: frozenset[str]
    built_in: bool
    adapter: type[Solver] | None = None  # the class that hands the solver its problems, if any
    languages: tuple[str, ...] = ()

    def confirms(self, claimant: "Lineage") -> bool:
        """Whether this solver's agreement is evidence for a claim made by `claimant`.

        Only a built-in solver can confirm. A user's solver may be a copy of the claimant, or may
        say of every puzzle that it has no solution.
        """
        return self.built_in and self.names.isdisjoint(claimant.names)

    def takes(self, problem: Problem) -> bool:
        """Whether the solver gets this original untranslated."""
        return problem.form in self.languages

    def on(self, problem: Problem) -> "Lineage":
        """This lineage, with the rewritings that the problem goes through to reach the solver."""
        if isinstance(problem, VerifiableOriginal):
            if self.takes(problem) or not problem.is_translatable():
                return self
            return self._replace(names=self.names | {"translation"}).on(problem.as_model())
        if self.adapter is None:
            return self
        rewritings = _rewritings(self.adapter, problem)
        if not rewritings:
            return self
        return self._replace(names=self.names | rewritings)


def _rewritings(adapter: type[Solver], problem: Problem) -> set[str]:
    """The names of the rewritings that replace this problem's constraints for an adapter."""
    names: set[str] = set()
    if isinstance(problem, Puzzle):
        if Pass.PLACEMENTS in adapter.passes:
            names.add(Pass.PLACEMENTS)
        return names
    model = problem.as_model()
    # The worker decomposes global constraints for every adapter, whatever passes it lists.
    for name in model.globals.difference(adapter.globals):
        names.add(f"{name} decomposed")
    if Pass.PORTABLE in adapter.passes and _is_changed_by_portable(model):
        names.add(Pass.PORTABLE)
    return names


@lru_cache(16)
def _is_changed_by_portable(model: Model) -> bool:
    return list(portable(model)) != [part for tree in model.trees for part in conjuncts(tree)]


def lineage_of(spec: Spec, facts: SolverInfo | None = None) -> Lineage:
    """The lineage of a solver. `facts` are what its worker reported, once it has been loaded."""
    if spec.built_in:
        adapter = registry.adapter(spec.name).solver
        engine = facts.engine if facts else adapter.engine
        names = frozenset([spec.name, engine or spec.name])
        return Lineage(names, True, adapter, adapter.languages)
    adapter = _WRITING_ADAPTERS.get(spec.recipe.kind, Function)
    languages = tuple(facts.languages) if facts else ()
    return Lineage(_names_mentioned_by(spec, facts), False, adapter, languages)


def _names_mentioned_by(spec: Spec, facts: SolverInfo | None) -> frozenset[str]:
    """Guess the names in the lineage of a user's solver. They are all the words in its command, its
    library and its imports, and the names of what it shares with adapters that it imports.

    Such a solver need not say what it is built on, so any of these may name an engine or a pass.
    A word too many does little harm: another solver is then asked to confirm its claims.
    """
    texts = [spec.recipe.library, spec.recipe.pickled.decode("ascii", "replace")]
    if spec.recipe.kind in PROGRAMS:
        # The name of the folder that holds a program says nothing about the program.
        texts += [Path(word).name for word in spec.recipe.target.split()]
    if facts:
        texts += [facts.engine, facts.version]
        for file in facts.files:
            with suppress(OSError):
                texts += [name for _, name in sources.imports_in(Path(spec.folder, file))]
    text = " ".join(texts)
    words = set(re.findall(r"[a-z0-9]+", text.lower()))
    # A package is often named after its engine, as pychoco, highspy and constraint2 are.
    words |= {re.sub("^py|(py|2)$", "", word) for word in words}
    for name in words.intersection(registry.names()):
        with suppress(CannotRun):
            words.add(registry.adapter(name).solver.engine)
    return frozenset(words | _names_of_imported_adapters(text))


def _names_of_imported_adapters(text: str) -> set[str]:
    """The name, the engine and the passes of each adapter whose module the text names.

    A solver that wraps an adapter, or is a subclass of one, shares all of these with it, whatever
    the module is called.
    """
    names: set[str] = set()
    for name in registry.names():
        if re.search(rf"\b{re.escape(registry.module_of(name))}\b", text):
            with suppress(CannotRun):
                adapter = registry.adapter(name).solver
                names |= {name, adapter.engine or name, *adapter.passes}
    return names
