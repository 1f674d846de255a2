"""Faults of CP-SAT 9.15 with numbers near 2**31, which no adapter hides and the judge finds."""

from importlib import metadata

import pytest

import compare
from solvers import Model

pytestmark = pytest.mark.skipif(
    not metadata.version("ortools").startswith("9.15."), reason="another version may be right"
)


def test_a_conditional_table_loses_solutions():
    table = [(-1, 2157483648), (0, 2147483711), (3, 2147483712), (5, 4), (2157483648, 2)]
    variables = {"a": "0..3", "b": [2143581747, 2147483711, 2147483712, 2157483648]}
    model = Model(variables, [f"a == 1 or (a, b) in {table}"])
    run = compare.run(puzzles=[model], solvers=["cpsat", "python-constraint"], solutions=100)
    rows = run.results.set_index("solver")
    assert rows.loc["cpsat", "fault"] == "false count"
    assert rows.loc["python-constraint", "solutions"] == 6


def test_presolve_loses_the_optimum_of_a_large_budget():
    cost = "1300000080*a + 1700000002*b + 900000020*c + 1800000097*d + 800000034*e"
    model = Model(
        dict.fromkeys([*"abcde", "loan", "grant", "neither"], "0..1"),
        ["loan + grant + neither == 1", f"loan or {cost} <= 3250000116", "a + b + grant <= 1"],
        maximize="3*a + 5*b + 2*c + 5*d + 2*e - 3*loan + grant",
    )
    solvers = {"default": "cpsat", "no presolve": "cpsat:cp_model_presolve=false"}
    rows = compare.run(puzzles=[model], solvers=solvers).results.set_index("solver")
    assert rows.loc["default", "fault"] == "false optimum"
    assert rows.loc["no presolve", ["status", "objective"]].tolist() == ["solved", 11]
