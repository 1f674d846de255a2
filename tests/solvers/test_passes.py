"""An adapter lists the passes that it uses, and solvers that share one confirm nothing together."""

import sys
from pathlib import Path

import pytest

import solvers.passes
from compare.engine import registry
from compare.engine.facts import SolverInfo
from compare.engine.kinship import lineage_of
from compare.engine.specs import parse_spec
from solvers import Model, Puzzle, Solver, sources
from solvers.contract import Pass
from solvers.interop.foreign.competition import Competitor
from solvers.interop.foreign.function import Function
from solvers.interop.foreign.programs import Command, Pipe
from solvers.minizinc.flatzinc_program import FlatZincProgram

FOLDER = Path(solvers.passes.__file__).parent
BUILT_IN = [registry.adapter(name).solver for name in registry.names()]
ADAPTERS = [*BUILT_IN, Function, Command, Pipe, Competitor, FlatZincProgram]

REWRITTEN = Model({"a": "-9..9"}, ["a // 2 == -1"])
UNCHANGED = Model({"a": "1..3", "b": "1..3"}, ["a < b"])


def passes_among(files):
    return {file.stem for file in files if file.parent == FOLDER} - {"__init__"}


def confirms(confirmer, claimant, problem):
    one, other = (lineage_of(parse_spec(spec)).on(problem) for spec in (confirmer, claimant))
    return one.confirms(other)


def test_every_pass_has_a_name_to_be_listed_by():
    assert passes_among(FOLDER.glob("*.py")) == set(Pass)


@pytest.mark.parametrize("adapter", ADAPTERS, ids=lambda adapter: adapter.__name__)
def test_an_adapter_lists_the_passes_that_it_imports(adapter):
    imported = passes_among(sources.files_of(sys.modules[adapter.__module__]))
    assert imported <= set(adapter.passes)
    if adapter.passes is not Solver.passes:
        assert set(adapter.passes) <= imported


@pytest.mark.parametrize("claimant", ["smt", "minizinc", "fzn:mine", "xcsp3:mine {file}"])
def test_solvers_that_get_the_same_rewritten_model_do_not_confirm_each_other(claimant):
    assert not confirms("cpsat", claimant, REWRITTEN)
    assert confirms("elimination", claimant, REWRITTEN)
    assert confirms("cpsat", claimant, UNCHANGED)


def lineage_of_a_wrapper(module):
    Path("mine.py").write_text(f"import {module}\n")
    facts = SolverInfo("", "", True, True, 0, files=["mine.py"])
    return lineage_of(parse_spec("mine.py:solve"), facts)


@pytest.mark.parametrize(
    ("problem", "related", "unrelated"),
    [(REWRITTEN, "smt", "elimination"), (Puzzle.parse("." * 16), "sat", "dlx")],
)
def test_a_solver_built_on_an_adapter_shares_its_passes(problem, related, unrelated):
    mine = lineage_of_a_wrapper("solvers.cpsat").on(problem)
    assert not lineage_of(parse_spec(related)).on(problem).confirms(mine)
    assert lineage_of(parse_spec(unrelated)).on(problem).confirms(mine)


@pytest.mark.parametrize("name", registry.names())
def test_an_adapter_does_not_confirm_its_wrapper_whatever_its_module_is_called(name, monkeypatch):
    own = lineage_of(parse_spec(name))
    assert not own.confirms(lineage_of_a_wrapper(registry.module_of(name)))
    monkeypatch.setattr(registry, "module_of", lambda each: "moved" if each == name else "other")
    assert not own.confirms(lineage_of_a_wrapper("moved"))


def test_a_program_that_gets_no_rewritten_model_is_confirmed():
    assert confirms("cpsat", "cmd:mine", REWRITTEN)


def test_solvers_that_share_the_boolean_model_of_sudoku_do_not_confirm_each_other():
    puzzle = Puzzle.parse("." * 16)
    assert not confirms("cpsat", "sat", puzzle)
    assert confirms("dlx", "sat", puzzle)
