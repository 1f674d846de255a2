"""`compare why` on problems without a solution, in each language."""

import json
from pathlib import Path

import pytest
from helpers import EASY, cli_here, needs

import compare
from compare.diagnosis.parts import minizinc_text
from compare.diagnosis.why import confirming
from compare.diagnosis.why.investigation import Investigation
from compare.diagnosis.why.oracle import Oracle
from compare.diagnosis.why.time_limit import OutOfTime
from solvers import Model

pytestmark = pytest.mark.usefixtures("shared_references")

SHOP = """from ortools.sat.python import cp_model
model = cp_model.CpModel()
starts = [model.new_int_var(0, 20, f"start{n}") for n in range(5)]
tasks = [model.new_fixed_size_interval_var(start, 3, "") for start in starts]
model.add_no_overlap(tasks)
for start in starts[:3]:
    model.add(start <= 5)
model.add(starts[4] >= starts[3])
model.minimize(starts[4])
"""
CHAIN = Model(dict.fromkeys("abcdz", "1..3"), ["z != 2", "a < b", "b < c", "z > a", "c < d"])


def write(name, text):
    Path(name).write_text(text)
    return name


def counts(lines):
    return {line.line: line.count for line in lines}


def test_a_script_gets_its_lines_its_domains_and_a_solution_of_the_rest():
    done = cli_here("why", "--model", write("shop.py", SHOP), "--format", "json")
    found = json.loads(done.stdout)
    conflict = [(each["file"], each["line"], each["count"]) for each in found["conflict"]]
    assert conflict == [("shop.py", 4, 3), ("shop.py", 5, 1), ("shop.py", 7, 3)]
    assert found["conflict"][2]["text"] == "model.add(start <= 5)"
    assert found["conflict"][2]["variables"] == ["start0", "start1", "start2"]
    assert [(each["line"], each["count"]) for each in found["drop"]] == [(7, 1)]
    assert (found["domains"][0]["domain"], found["domains"][0]["line"]) == ("0..20", 3)
    assert found["domains"][0]["variables"] == ["start0", "start1", "start2"]
    assert (found["minimal"], found["blamed"]) == (True, [])
    assert found["confirmed_by"] == "brute force"
    assert "start4=" in found["solution"]


def test_a_model_file_is_explained_within_80_columns():
    name = write("chain.json", json.dumps(CHAIN.as_json(), indent=1))
    output = cli_here("why", name).stdout
    assert max(map(len, output.splitlines())) <= 80
    words = " ".join(output.split())
    assert "1 of chain.json:11, 1 of chain.json:12 and 1 of chain.json:14 cannot all hold" in words
    assert "The domain 1..3 of a and d is part of the cause." in words
    assert "brute force confirms it" in words


def test_a_problem_with_a_solution_says_so():
    result = compare.why(Model({"a": "1..3"}, ["a > 2"], maximize="a"))
    assert (result.has_solution, result.solution, result.conflict) == (True, "a=3", [])
    assert "There is a solution" in str(result)


def test_an_objective_that_is_never_defined_is_part_of_the_conflict():
    result = compare.why(Model({"a": "0..3"}, ["a < 1"], minimize="6 // a"))
    assert [each.text for each in result.conflict] == ["a < 1", "the objective must be defined"]


def test_givens_that_clash_are_marked_in_the_grid():
    result = compare.why("1..1" + "." * 8 + "..2.")
    assert [each.text for each in result.conflict] == ["r1c1=1", "r1c4=1", "row 1"]
    assert "|!1! . | . !1!|" in str(result)
    assert "[2]" in str(result)
    assert [each.text for each in result.drop] == ["r1c4=1"]


def test_a_variant_names_its_cages_and_signs():
    cage = {"cells": ["r1c1", "r1c2"], "value": 3}
    puzzle = {"puzzle": "....2" + "." * 11, "cages": [cage], "less": [["r4c3", "r4c4"]]}
    result = compare.why(json.dumps(puzzle))
    assert [each.text for each in result.conflict] == ["r2c1=2", "the cage 3 at r1c1", "box 1"]


def test_clauses_have_their_lines():
    name = write("a.cnf", "c two faults\np cnf 3 5\n1 0\n2 3 0\n-1 0\n-2\n0\n-3 0\n")
    result = compare.why(name)
    assert [(each.line, each.text) for each in result.conflict] == [(3, "1 0"), (5, "-1 0")]
    assert (len(result.drop), result.drop_is_smallest) == (2, True)


def test_an_xcsp3_element_is_one_constraint_however_it_is_translated():
    text = """<instance format="XCSP3" type="CSP">
<variables><array id="x" size="[2][2]"> 1..2 </array></variables>
<constraints>
<allDifferent><matrix> x[][] </matrix></allDifferent>
<intension> ge(x[0][1],1) </intension>
<intension> ne(x[0][0],x[1][1]) </intension>
</constraints></instance>"""
    result = compare.why(write("a.xml", text))
    assert counts(result.conflict) == {4: 1, 6: 1}
    assert result.conflict[1].variables == ["x[0][0]", "x[1][1]"]


def test_python_constraint_keeps_the_constraints_that_it_folds_into_domains():
    script = """from constraint import InSetConstraint, Problem
problem = Problem()
problem.addVariables(["west", "north", "far south"], ["red", "green"])
problem.addVariable("n", range(5))
for pair in [("west", "north"), ("north", "far south")]:
    problem.addConstraint(lambda one, other: one != other, pair)
problem.addConstraint(InSetConstraint(["red"]), ["west"])
problem.addConstraint("n < 2")
problem.addConstraint(
    lambda colour: colour == "green", ["far south"]
)
"""
    result = compare.why(models=write("map.py", script))
    assert counts(result.conflict) == {6: 2, 7: 1, 9: 1}
    assert 'colour == "green"' in result.conflict[-1].text
    assert [(each.domain, each.variables) for each in result.domains] == [
        ("{red, green}", ["north"])
    ]


@pytest.mark.slow
def test_a_function_too_wide_to_tabulate_goes_to_python_constraint():
    script = """from constraint import Problem
problem = Problem()
problem.addVariables("ab", range(1001))
problem.addConstraint(lambda a: a == 0, "a")
problem.addConstraint(lambda a, b: a > b, "ab")
"""
    result = compare.why(models=write("wide.py", script), timeout=600)
    assert counts(result.conflict) == {4: 1, 5: 1}


@needs("minizinc")
def test_minizinc_is_split_into_the_turns_of_its_loops():
    model = r"""enum Day = {Mon, Tue};
array[Day, 1..3] of var 0..1: works;
constraint forall(d in Day)(sum(works[d, ..]) >= 2) /\ works[Mon, 1] = 1 /\
  forall(n in 1..2)(works[Tue, n] = 0);  % leave
solve maximize works[Mon, 2];
"""
    result = compare.why(write("roster.mzn", model), timeout=600)
    assert [(each.line, each.examples) for each in result.conflict] == [
        (3, ["for d=Tue"]),
        (4, ["for n=1", "for n=2"]),
    ]
    assert (result.minimal, counts(result.drop)) == (True, {4: 1})
    assert result.confirmed_by


@needs("minizinc")
@pytest.mark.slow
def test_a_contradiction_that_the_compiler_finds_is_confirmed_by_a_solver():
    model = "var 1..5: x;\nvar int: y;\nconstraint y > 1;\nconstraint x > 5;\nsolve satisfy"
    result = compare.why(write("a.mzn", model), timeout=600)
    assert counts(result.conflict) == {4: 1}
    assert [(each.line, each.domain) for each in result.domains] == [(1, "1..5")]
    assert "minizinc proved the conflict, and brute force confirms it" in str(result)


@needs("minizinc")
@pytest.mark.slow
def test_flatzinc_has_a_constraint_for_each_item():
    text = """var 1..3: x :: output_var;
constraint int_ne(x,2);
constraint int_le(7,x);
solve minimize x;"""
    result = compare.why(write("a.fzn", text), timeout=600)
    assert counts(result.conflict) == {3: 1}
    assert [(each.line, each.domain) for each in result.domains] == [(1, "1..3")]


@pytest.mark.parametrize(
    ("expression", "conjuncts"),
    [
        (r"a /\ (b /\ c)", ["a", "b", "c"]),
        (r"a /\ b -> c", [r"a /\ b -> c"]),
        (r"a /\ b \/ c", [r"a /\ b \/ c"]),
        (r"(a) = (b /\ c)", [r"(a) = (b /\ c)"]),
        (r"not (a /\ b)", [r"not (a /\ b)"]),
        (r"a /\ let {var bool: x} in x /\ b", ["a", r"let {var bool: x} in x /\ b"]),
        (r"if a then b /\ c else d endif /\ e", [r"if a then b /\ c else d endif", "e"]),
        (r"exists(i in S)(a /\ b)", [r"exists(i in S)(a /\ b)"]),
        (r"forall (i, j in f(1, n) where i < j) (a /\ forall(k in S)(b))", ["a ij", "b ijk"]),
    ],
)
def test_minizinc_is_split_only_where_each_piece_must_hold(expression, conjuncts):
    found = minizinc_text.conjuncts(expression, minizinc_text.Span(0, len(expression)))
    texts = [f"{expression[slice(*span)]} {''.join(loops)}".strip() for span, loops in found]
    assert texts == conjuncts


def stop_after(monkeypatch, solves, error):
    solve, allowed = Oracle.solve, iter(range(solves))

    def solve_or_stop(*arguments):
        if next(allowed, None) is None:
            raise error
        return solve(*arguments)

    monkeypatch.setattr(Oracle, "solve", solve_or_stop)


@pytest.mark.parametrize(("error", "code"), [(KeyboardInterrupt, 130), (OutOfTime, 0)])
def test_when_stopped_it_gives_the_smallest_so_far(error, code, monkeypatch):
    stop_after(monkeypatch, 2, error)
    name = write("chain.json", json.dumps(CHAIN.as_json()))
    words = " ".join(cli_here("why", name, code=code).stdout.split())
    assert "c < d" in words
    assert "may not be minimal" in words
    assert "No set to drop was found" in words


def test_ctrl_c_during_the_last_check_keeps_the_conflict_but_no_solution(monkeypatch):
    def interrupt(investigation):
        raise KeyboardInterrupt

    monkeypatch.setattr(Investigation, "verify_by_the_original", interrupt)
    result = compare.why(CHAIN)
    assert (result.interrupted, len(result.conflict)) == (True, 3)
    assert (result.minimal, result.drop, result.solution) == (False, [], None)


def test_knowing_nothing_is_no_success(monkeypatch):
    stop_after(monkeypatch, 0, OutOfTime)
    found = json.loads(cli_here("why", EASY, "--format", "json", code=4).stdout)
    assert (found["has_solution"], found["minimal"], found["conflict"]) == (None, False, [])


def test_a_conflict_that_no_second_engine_confirms_says_so(monkeypatch):
    monkeypatch.setattr(confirming, "references_for", lambda *_: ["cpsat"])
    monkeypatch.setattr(confirming, "with_other_settings", lambda spec: "")
    result = compare.why(CHAIN)
    assert result.confirmed_by is None
    assert "The conflict is unconfirmed" in str(result)


def test_solve_and_the_report_point_to_why_where_it_applies():
    assert "compare why" in compare.run(puzzles=CHAIN, solvers="elimination").markdown()
    assert "compare why" in str(compare.solve(CHAIN))
    assert "compare why" not in str(compare.solve(Model({"a": "1..2"}, [])))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--timeout", 0], "--timeout must be above 0"),
        (["--solutions", 2], "needs --solver"),
        (["--out", "mine.py"], "mine.json exists already"),
        (["--out", "."], "is a folder"),
        (["--out", ".json"], "needs a name"),
        (["--out", "mine.json/bug"], "mine.json is a file"),
        (["--solvr", "x"], "did you mean '--solver'"),
    ],
)
def test_misuse(words, message):
    write("mine.json", "{}")
    assert message in cli_here("why", EASY, *words, code=2).stderr
