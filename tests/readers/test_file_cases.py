"""DIMACS, XCSP3 and JSON files that are easy to misread."""

import json
from pathlib import Path

import pytest
from helpers import cli, results

import compare
from compare.errors import BadInput
from compare.readers import Reader
from compare.verify import rules


def read(name, text):
    Path(name).write_text(text)
    (entry,) = Reader(print).read(name)
    return entry.puzzle.as_model()


def test_a_weighted_file_without_a_p_line_is_told_that_weights_are_not_read():
    with pytest.raises(BadInput, match="weights are not read"):
        read("new.wcnf", "h 1 2 0\n3 -1 0\n")


def test_the_last_clause_needs_no_closing_zero():
    model = read("open.cnf", "p cnf 3 2\n1 -2 0\n2 3\n")
    assert len(rules.brute_force(model)) == 4
    assert "does not end in 0" in model.notes[0]


@pytest.mark.parametrize("promised", [2, 4])
def test_an_edge_in_both_directions_counts_once_or_twice(promised):
    model = read("both.col", f"p edge 3 {promised}\ne 1 2\ne 2 1\ne 2 3\ne 3 2\n")
    assert len(model.trees) == 2


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("half.col", "p edge 3 4\ne 1 2\ne 2 3\n", "line 1: .* promises 4 edges, and there are 2"),
        ("cut.cnf", "p cnf 3 3\n1 -2 0\n2", "line 1: .* promises 3 clauses, and there are 2"),
        ("more.cnf", "p cnf 3 1\n1 -2 0\n2", "line 1: .* promises 1 clauses, and there are 2"),
        ("none.cnf", "p cnf 0 0\n", "line 1: it has no variables"),
        ("none.col", "p edge 0 0\n", "line 1: it has no vertices"),
        ("old.wcnf", "c soft\np wcnf 2 1 9\n9 1 0\n", "weights are not read"),
    ],
)
def test_dimacs_is_refused_for_its_true_cause(name, text, message):
    with pytest.raises(BadInput, match=message):
        read(name, text)


def test_a_shared_table_is_written_once_and_read_again():
    rows = [(a, b) for a in range(6) for b in range(6) if abs(a - b) > 1]
    supports = "".join(f"({a},{b})" for a, b in rows)
    model = read(
        "shared.xml",
        f"""<instance format="XCSP3" type="CSP">
        <variables>
          <array id="x" size="[2]"> 0..5 </array> <var id="table1"> 0..5 </var>
        </variables>
        <constraints> <group>
          <extension> <list> %0 %1 </list> <supports> {supports} </supports> </extension>
          <args> x[0] x[1] </args> <args> x[1] table1 </args>
        </group> </constraints> </instance>""",
    )
    text = cli("sets", "show", "--file", "shared.xml", "--format", "json").stdout
    data = json.loads(text)
    assert data["tables"] == {"table1": [list(row) for row in rows]}
    assert data["constraints"] == ["(x_0, x_1) in table1", "(x_1, table1) in table1"]
    assert read("again.json", text) == model


def test_a_count_that_cp_sat_gets_wrong_is_never_confirmed():
    """OR-Tools 9.15 finds 16 of the 24 solutions. A later one may find them all."""
    table = (
        "[(2157483648, 2), (0, 2147483711), (1, ...), (..., 4), (3, 2147483712), (-2, ...), "
        "(-1, ...), (..., -2), (-1, 2157483648), (5, 4)]"
    )
    wide = [2143581747, 2147483711, 2147483712, 2157483648]
    variables = {"x0": [-1, 2, 64, 130], "x1": "0..3", "x2": wide}
    data = {"variables": variables, "constraints": [f"(x1, x2) in {table}"]}
    assert len(rules.brute_force(read("wide.json", json.dumps(data)))) == 24
    compare.run(files="wide.json", solvers=["cpsat"], solutions=100, out="run")
    row = results("run").iloc[0]
    assert row["status"] == ("solved" if row["solutions"] == 24 else "wrong")
    assert row["solutions"] == 24 or "namely 24" in row["detail"]
