"""A subclass of a built-in adapter gets only the promises that its own code can keep."""

from pathlib import Path

import compare
from solvers import Model

SUBCLASS = """
from solvers.cpsat import CpSat

class Own(CpSat):
    def build(self, problem):
        assert "circuit" not in str(problem.constraints)
        model, decode = super().build(problem)
        return model, lambda values: decode(values)
"""


def test_one_with_its_own_build_sees_no_global_and_no_objective():
    Path("own.py").write_text(SUBCLASS)
    model = Model(dict.fromkeys("abc", "0..2"), ["circuit([a, b, c])"], maximize="-a")
    run = compare.run(puzzles=[model], solvers="own.py:Own")
    assert run.results[["status", "objective"]].to_numpy().tolist() == [["solved", -1]]
    assert str(run.study.records[run.folder.name].manifest.sources[0]) == "1 problem of puzzles"
