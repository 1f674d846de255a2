"""The comparison of two models: pairing, witnesses, objectives, and ways of being wrong."""

from pathlib import Path

import pytest
from helpers import needs
from ortools.sat.python import cp_model

from compare.diagnosis.diff import comparing
from compare.diagnosis.diff.decider import Decider
from compare.diagnosis.diff.inclusion import CANCELLING
from compare.diagnosis.diff.pairing import NothingShared, pair_names
from compare.diagnosis.diff.result import Allow, DiffOutcome, outcome_of
from compare.engine.reference import Reference
from compare.readers import Reader
from compare.readers.cp_sat import translation
from compare.readers.libraries import problem_of_object
from compare.report.differences import ModelLabels, blocks_of
from compare.report.document import Document
from compare.report.forms.terminal import render_terminal
from compare.verify import rules
from solvers import Model, Problem
from solvers.worker.wire import Reply

DIGITS = {"x": "0..9", "y": "0..9"}


@pytest.fixture
def diff(shared_references):
    decider = Decider()

    def compared(*models, **flags):
        problems = [
            each if isinstance(each, Problem) else problem_of_object(each) for each in models
        ]
        return comparing.compare_solutions(*problems, decider=decider, timeout=600, **flags)

    yield compared
    decider.close()


def answers(found):
    return found.admits_more, found.loses_some, found.objective_differs


def said(found, allow=None):
    blocks = blocks_of(found, ModelLabels("old", "new"), allow)
    return " ".join(render_terminal(Document("", [], overview=blocks)).plain.split())


def read(name, text):
    Path(name).write_text(text)
    (entry,) = Reader(print).read(name)
    return entry.puzzle


def chain(skipped=None, names=("", "")):
    """Over a thousand constraints, on variables with and without names."""
    model = cp_model.CpModel()
    x = [model.new_int_var(0, 9, f"x[{i}]") for i in range(401)]
    for i in range(400):
        rises, falls = map(model.new_bool_var, names)
        model.add(x[i] < x[i + 1]).only_enforce_if(rises)
        model.add(x[i] > x[i + 1]).only_enforce_if(falls)
        if i != skipped:
            model.add_bool_or(rises, falls)
    return model


def test_one_missing_constraint_in_a_thousand_is_found(diff):
    found = diff(chain(), chain(skipped=217, names=("up", "down")))
    assert answers(found) == (True, False, False)
    (witness,) = found.witnesses
    assert witness.solution["x[217]"] == witness.solution["x[218]"]
    assert {"x[217]", "x[218]"} <= witness.broken.values.keys()
    assert len(witness.whole.split()) == 1201


def test_renamed_auxiliary_variables_need_no_solver(diff):
    found = diff(chain(), chain(names=("up", "down")))
    assert (outcome_of(found), found.proved_by) == (DiffOutcome.SAME, [CANCELLING])


def test_unnamed_and_repeated_variables_are_never_paired(diff):
    def build(*ranges):
        model = cp_model.CpModel()
        x = model.new_int_var(0, 20, "x")
        names = ["", "", "t", "t", "IV0", "IV1"]
        parts = [model.new_int_var(0, n, name) for n, name in zip(ranges, names, strict=True)]
        model.add(x == sum(parts))
        return model

    found = diff(build(1, 2, 1, 2, 1, 2), build(2, 1, 2, 1, 2, 1))
    assert (found.compared, found.other.unnamed) == (["x"], 6)
    assert outcome_of(found) is DiffOutcome.SAME


@pytest.mark.parametrize(
    ("ours", "theirs", "on", "pairs"),
    [
        ("x[0,1] x[1,0] y", "x_0_1 x_1_0 z", "", "x[0,1]=x_0_1 x[1,0]=x_1_0"),
        ("q[0] q[1] q[2]", "q[1] q[2] q[3]", "", "q[0]=q[1] q[1]=q[2] q[2]=q[3]"),
        ("q[0] q[1] q[2]", "q[1] q[2]", "", "q[1]=q[1] q[2]=q[2]"),
        ("x1 x_1 x[2]", "x[1] x[2]", "", "x[2]=x[2]"),
        ("x[0] x2 y_0 z", "x[0] x2 y_0 z", "x y", "x[0]=x[0] y_0=y_0"),
        ("x[0] x[1] z", "x[0] x[1] z", "x[*] !x[1]", "x[0]=x[0]"),
        ("x[0] x[1] z", "x[0] x[1] z", "!x", "z=z"),
    ],
)
def test_names_are_paired(ours, theirs, on, pairs):
    names = pair_names(ours.split(), theirs.split(), on.split()).names
    assert " ".join(map("=".join, names.items())) == pairs


def test_an_array_whose_first_cell_was_dropped_is_not_moved():
    pairing = pair_names(["q[0]", "q[1]"], ["q[1]", "q[2]"], [], (["q[2]"], ["q[0]"]))
    assert pairing.names == {"q[1]": "q[1]"}
    assert (pairing.dropped_from_reference, pairing.dropped_from_other) == (["q[2]"], ["q[0]"])


@pytest.mark.parametrize("on", [["z"], ["x", "nothing*"], ["!*"]])
def test_it_refuses_to_compare_nothing(on):
    with pytest.raises(NothingShared, match="--on"):
        pair_names(["x", "z"], ["x"], on)


def test_a_domain_is_a_constraint(diff):
    found = diff(Model(DIGITS, ["x < y"]), Model({"x": "0..9", "y": "0..10"}, ["x < y"]))
    assert answers(found) == (True, False, False)
    assert "It breaks the domain of y in old: y in 0..9" in said(found)
    narrow = Model(DIGITS | {"total": "0..17"}, ["total == x + y"])
    (witness,) = diff(Model(DIGITS, []), narrow).witnesses
    assert (witness.solution, witness.broken.outside_domain) == ({"x": 9, "y": 9}, "total")


def test_a_plain_reason_is_preferred_to_a_value_of_our_own_choosing(diff):
    stricter = Model(DIGITS | {"rest": "0..9"}, ["x + y + rest == 9", "x + y < 10"])
    (witness,) = diff(Model(DIGITS, []), stricter).witnesses
    assert witness.broken.text == "x + y < 10"


def test_free_auxiliary_variables_go_by_counterexamples(diff):
    products = Model({"x": "0..12", "a": "2..4", "b": "2..4"}, ["x == a * b"])
    listed = Model({"x": [4, 6, 8, 9, 12]}, [])
    assert outcome_of(diff(products, listed)) is DiffOutcome.SAME
    (witness,) = diff(products, Model({"x": [4, 6, 8, 9, 10, 12]}, [])).witnesses
    assert witness.solution == {"x": 10}


def test_auxiliary_variables_that_only_two_equations_together_define(diff):
    terms = {f"x{i}": "-5..5" for i in range(20)}
    signs = {f"{sign}{i}": "0..1" for sign in ("plus", "minus") for i in range(20)}
    equations = [
        f"plus{i} + minus{i} == 1 and x{i} == 5 * plus{i} - 5 * minus{i}" for i in range(20)
    ]
    found = diff(Model(terms | signs, equations), Model(dict.fromkeys(terms, (-5, 5)), []))
    assert outcome_of(found) is DiffOutcome.SAME


def test_the_main_array_is_not_taken_for_an_auxiliary_when_a_scalar_is_declared_first(diff):
    variables = dict.fromkeys(["end", "s0", "s1"], "0..9")
    found = diff(Model(variables, ["s0 != s1", "end >= s0"]), Model(variables, ["end >= s0"]))
    assert found.admits_more and "leave it out" not in said(found)


def test_a_shared_name_that_is_a_free_auxiliary_is_pointed_out(diff):
    variables = DIGITS | {"flag": "0..1"}
    whole = Model(variables, ["flag == (x > 5)", "flag or y > 5"])
    half = Model(variables, ["not flag or x > 5", "flag or y > 5"])
    assert "leave it out with --on '!flag'" in said(diff(whole, half))
    assert outcome_of(diff(whole, half, on=["!flag"])) is DiffOutcome.SAME


def test_a_makespan_that_is_only_bounded_is_compared_as_the_objective(diff):
    variables = DIGITS | {"end": "0..12"}
    exact = Model(variables, ["end == max(x + 2, y + 3)"], minimize="end")
    bounded = Model(variables, ["end >= x + 2", "end >= y + 3"], minimize="end")
    assert outcome_of(diff(exact, bounded)) is DiffOutcome.SAME
    assert diff(exact, bounded, on=["*"]).admits_more
    forgetful = diff(exact, Model(variables, ["end >= x + 2"], minimize="end"))
    assert (*answers(forgetful), forgetful.optimum_differs) == (False, False, True, True)


def test_a_loosened_equation_is_a_change_though_the_objective_presses_against_it(diff):
    exact = Model(DIGITS, ["x + y == 10"], minimize="x")
    assert diff(exact, Model(DIGITS, ["x + y >= 10"], minimize="x")).admits_more


def test_objectives(diff):
    def against(**goal):
        return diff(Model(DIGITS, ["x < y"], minimize="x + y"), Model(DIGITS, ["y > x"], **goal))

    assert outcome_of(against(maximize="-y - x")) is DiffOutcome.SAME
    assert "the reference's times 2, plus 5" in said(against(minimize="2 * x + 2 * y + 5"))
    assert "The optimum is 1 in old, and 17 in new" in said(against(maximize="x + y"))
    assert "Only old has an objective" in said(against())
    weighted = against(minimize="3 * x + y")
    assert (weighted.objective_differs, weighted.optimum_differs) == (True, False)


def test_a_negated_objective_is_not_said_to_have_the_same_values(diff):
    reference = Model(DIGITS, ["x < y"], minimize="x + y")
    text = said(diff(reference, Model(DIGITS, ["x < y"], maximize="-x - y")))
    assert "with opposite objective values" in text and "old minimises its objective" in text
    text = said(diff(reference, Model(DIGITS, ["x < y", "y < 9"], maximize="-x - y")))
    assert "The optimum is 1 in old, and -1 in new" in text
    text = said(diff(reference, Model(DIGITS, ["x < y"], maximize="x + y")))
    assert "is not the negation" in text and "another objective value" not in text


def test_an_objective_is_seen_through_its_auxiliary_variables(diff):
    parts = {"part": "0..18", "total": "0..99"}
    stepwise = Model(DIGITS | parts, ["part == 2 * x", "total == part + y"], minimize="total")
    found = diff(stepwise, Model(DIGITS, [], minimize="6 * x + 3 * y"))
    assert "the reference's times 3, plus 0" in said(found)


def test_fractional_objectives_are_compared_in_their_own_units(diff):
    def build(top, weight):
        model = cp_model.CpModel()
        x, twice = model.new_int_var(0, 5, "x"), model.new_int_var(0, 10, "")
        model.add(twice == 2 * x)
        model.maximize(weight * (twice if top else x))
        return model

    assert outcome_of(diff(build(True, 0.25), build(False, 0.5))) is DiffOutcome.SAME
    found = diff(build(True, 0.25), build(False, 0.25))
    assert (found.reference.best, found.other.best, found.optimum_differs) == (2.5, 1.25, True)


@pytest.mark.parametrize(
    ("rule", "fewer", "more"),
    [
        ("x + y >= 5 and x <= y", "allowed", "different"),
        ("x + y >= 6", "different", "different"),  # The optimum is lost.
        ("x + y >= 19", "different", "different"),  # Every solution is lost.
        ("x + y >= 4", "different", "allowed"),
        ("x + y > 4", "same", "same"),
    ],
)
def test_allow(diff, rule, fewer, more):
    reference = Model(DIGITS, ["x + y >= 5"], minimize="x + y")
    found = diff(reference, Model(DIGITS, [rule], minimize="x + y"))
    assert [outcome_of(found, allow) for allow in Allow] == [fewer, more]


def test_a_side_without_a_solution(diff):
    empty = Model(DIGITS, ["x < y", "y < x"])
    found = diff(Model(DIGITS, ["x < y"]), empty)
    assert (*answers(found), found.feasibility_differs) == (False, True, False, True)
    assert outcome_of(found, Allow.FEWER) is DiffOutcome.DIFFERENT
    assert "new has no solution at all" in said(found)
    assert "neither model has any solution" in said(diff(empty, Model(DIGITS, ["x + y > 18"])))


@pytest.mark.parametrize("liars", [{"cpsat"}, {"cpsat", "smt", "mac"}])
def test_no_solver_is_taken_at_its_word(diff, monkeypatch, liars):
    """cpsat denies every solution. The others either find one, or fail."""
    ask = Reference.ask

    def lying(reference, name, *arguments):
        if name not in liars:
            return ask(reference, name, *arguments)
        return [Reply("" if name == "cpsat" else "error", 0, 0, exhausted=True)]

    pytest.importorskip("z3")
    monkeypatch.setattr(Reference, "ask", lying)
    monkeypatch.setattr(rules, "is_tiny", lambda model: False)
    found = diff(Model(DIGITS, ["x + 1 < y"]), Model(DIGITS, ["x < y"]))
    if len(liars) == 1:
        assert found.admits_more
    else:
        assert outcome_of(found) is DiffOutcome.CANNOT_TELL
        assert "no second engine confirmed" in said(found)


def test_a_witness_that_an_original_does_not_bear_out_is_no_witness(diff, monkeypatch):
    def build(is_linear):
        model = cp_model.CpModel()
        flags = [model.new_bool_var(name) for name in "abc"]
        if is_linear:
            model.add(sum(flags) <= 1)
        else:
            model.add_at_most_one(flags)
        return model

    for misreading in ("exactly_one", "bool_or"):
        wrong = getattr(translation.ProtoConstraints, misreading)
        monkeypatch.setattr(translation.ProtoConstraints, "at_most_one", wrong)
        found = diff(build(True), build(False))
        assert (outcome_of(found), found.witnesses) == (DiffOutcome.CANNOT_TELL, [])
        assert "compare has misread a model" in said(found)


def test_models_without_a_translation_are_sampled(diff):
    def build(limit, comment=""):
        model = cp_model.CpModel()
        arcs = [
            (i, j, model.new_bool_var(f"arc_{i}_{j}")) for i in range(4) for j in range(4) if i != j
        ]
        model.add_multiple_circuit(arcs)
        model.add(sum(arc for i, _, arc in arcs if i == 0) <= limit).with_name(comment)
        return model

    assert outcome_of(diff(build(2), build(2))) is DiffOutcome.SAME
    assert answers(diff(build(2), build(3))) == (True, None, False)
    unproved = diff(build(2), build(2, "vans"))
    assert outcome_of(unproved) is DiffOutcome.CANNOT_TELL
    assert "add_multiple_circuit" in said(unproved)


XCSP3 = """<instance format="XCSP3" type="CSP">
<variables> <array id="c" size="[3]" type="symbolic"> {colours} </array> </variables>
<constraints>
  <intension> ne(c[0],c[1]) </intension>
  {last}
</constraints>
</instance>"""
LAST = "<intension> ne(c[2],red) </intension>"


def test_values_are_compared_by_what_they_stand_for(diff):
    reference = read("a.xml", XCSP3.format(colours="red green blue", last=LAST))
    reordered = read("b.xml", XCSP3.format(colours="blue red green", last=LAST))
    assert outcome_of(diff(reference, reordered)) is DiffOutcome.SAME
    more = diff(reference, read("c.xml", XCSP3.format(colours="pink red green blue", last=LAST)))
    assert answers(more) == (True, False, False)
    assert "pink" in more.witnesses[0].solution.values()


def test_a_variable_that_has_lost_its_only_constraint_is_still_compared(diff):
    reference = read("a.xml", XCSP3.format(colours="red green", last=LAST))
    (witness,) = diff(
        reference, read("b.xml", XCSP3.format(colours="red green", last=""))
    ).witnesses
    rule = witness.broken
    assert (rule.file, rule.line, rule.text, rule.values) == ("a.xml", 5, LAST, {"c[2]": "red"})


@needs("minizinc")
def test_minizinc_against_cp_sat(diff):
    text = "array[1..3] of var bool: on;\nconstraint on[1] -> on[2];\nconstraint on[2] -> on[3];"
    model = cp_model.CpModel()
    on = [model.new_bool_var(f"on_{i}") for i in range(3)]
    model.add_implication(on[0], on[1])
    found = diff(read("lamps.mzn", text), model)
    assert answers(found) == (True, False, False)
    rule = found.witnesses[0].broken
    assert (rule.file, rule.line, rule.text) == ("lamps.mzn", 3, "constraint on[2] -> on[3];")


def test_a_goal_that_needed_its_neighbours_premises_proves_no_other_of_its_shape(diff):
    """`x <= 3` and `z <= 3` look alike from nearby, but only the first follows from the rest."""
    domains = dict.fromkeys("uvxyz", "0..9")
    common = ["u + v <= 3", "x != 7", "z != 7", "x + y <= 3"]
    implied = ["u + 2 * v <= 7", "x <= 3", "x + 2 * y <= 6"]
    found = diff(Model(domains, common), Model(domains, [*common, *implied, "z <= 3"]))
    assert answers(found) == (False, True, False)
    assert found.witnesses[0].solution["z"] > 3
    assert answers(diff(Model(domains, common), Model(domains, common + implied))) == (False,) * 3


def test_models_that_differ_only_in_what_their_values_stand_for_are_not_identical(diff):
    def colouring(*colours):
        shown = {name: {"values": list(colours)} for name in "ab"}
        return Model({"a": "0..1", "b": "0..1"}, ["a != b"], shown=shown)

    found = diff(colouring("green", "red"), colouring("green", "yellow"))
    assert answers(found) == (True, True, False)
