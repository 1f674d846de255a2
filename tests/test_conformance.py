"""One suite for every solver."""

from helpers import ROOT, cli, results

from compare.conformance import Conformance
from compare.engine import registry

SPECS = [
    *registry.names(),
    "tuples:max_size=1",
    "cpsat:model=alldiff",
    "cpsat:workers=2,tuned=false",
    "python-constraint:model=textbook",
    "python-constraint:solver=optimized",
    "sat:engine=cadical153",
]
for spec in SPECS:
    globals()[f"Test {spec}"] = type(spec, (Conformance,), {"spec": spec})


class TestAFunction(Conformance):
    spec = f"{ROOT}/tests/faulty/sound.py:solve"
    # It takes boxes to be square, and a function has no way to refuse a board.
    test_every_board = test_odd_puzzles_get_no_wrong_answer = None


def test_mip_finds_the_solution_that_presolve_loses():
    line = "...6......2....3..2...6.42..5..51..."
    cli("run", "--file", "-", "--solver", "mip", "--solutions", 10, "--out", "run", stdin=line)
    assert results("run")[["status", "solutions"]].to_numpy().tolist() == [["solved", 4]]
