"""What a user's adapter inherits from the contract, and from a built-in adapter."""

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


PLAIN_MODELLER = """
from solvers import Modeller
from solvers.elimination import Elimination

class Own(Modeller):
    forms = ("model",)

    def build(self, model):
        assert "circuit" not in str(model.constraints)
        return model

    def search(self, model, limit):
        return Elimination().solve(model, limit)
"""


def test_a_modeller_that_cannot_optimise_is_asked_for_better_solutions():
    Path("own.py").write_text(PLAIN_MODELLER)
    model = Model(dict.fromkeys("abc", "0..2"), ["circuit([a, b, c])"], maximize="-a")
    (row,) = compare.run(puzzles=[model], solvers="own.py:Own").results.to_dict("records")
    assert (row["status"], row["objective"]) == ("solved", -1)
    assert 0 < row["build_s"] < row["wall_s"]  # of all the solves in our loop


EVERY_METHOD = """
from solvers import Answer, Modeller

class Own(Modeller):
    forms = ("model",)
    has_rehearsed = False

    def rehearse(self, puzzle):
        self.has_rehearsed = True

    def takes(self, constraint):
        return True

    def caveats(self, problem):
        return ["mine"]

    def before_solve(self, model):
        return ["rehearsed" if self.has_rehearsed else "fresh", *model.globals]

    def build_for(self, steps, limit):
        return [*steps, f"built for {limit}"]

    def search(self, steps, limit):
        return steps

    def after_solve(self, model, steps):
        return Answer([], False, note=", ".join(steps))
"""


def test_every_method_of_the_contract_is_called_on_a_users_adapter():
    Path("own.py").write_text(EVERY_METHOD)
    model = Model(dict.fromkeys("abc", "0..2"), ["circuit([a, b, c])"])
    run = compare.run(puzzles=[model], solvers="own.py:Own", solutions=2)
    (row,) = run.results.to_dict("records")
    assert (row["status"], row["caveats"]) == ("stuck", "mine")
    assert "rehearsed, circuit, built for 2" in row["detail"]
