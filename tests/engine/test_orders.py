"""A model in another order is the same problem."""

from itertools import product

import pytest
from ortools.sat.python import cp_model

from compare.engine.orders import reordered
from compare.readers.libraries import problem_of_object
from compare.verify import rules
from compare.verify.cp_sat_rules import ProtoChecker
from solvers import Model
from solvers.cpsat.loading import parse


def cp_sat_model(backwards=False):
    """It has every kind of reference: to variables, to their negations and to intervals."""
    model = cp_model.CpModel()
    a, b, c = (model.new_int_var(0, 2, name) for name in "abc")
    p, q = model.new_bool_var("p"), model.new_bool_var("q")
    first = model.new_optional_fixed_size_interval_var(a, 1, ~p, "first")
    second = model.new_fixed_size_interval_var(b, 2, "second")
    statements = [
        lambda: model.add_no_overlap([first, second]),
        lambda: model.add_cumulative([second, first], [c, 1], 2),
        lambda: model.add(a + 2 * b >= c).only_enforce_if(~q),
        lambda: model.add_element(q, [a, b], c),
        lambda: model.add_bool_or([p, ~q]),
        lambda: model.add_forbidden_assignments([a, c], [(1, 1)]),
    ]
    for state in reversed(statements) if backwards else statements:
        state()
    model.minimize(a - c)
    return problem_of_object(model)


@pytest.mark.parametrize("seed", "abc")
def test_a_cp_sat_model_keeps_its_solutions_and_its_objective(seed):
    original = cp_sat_model()
    other = reordered(original, seed)
    proto = parse(other.problem.files["model.pb"])
    assert [variable.name for variable in proto.variables] != original.names
    checker = ProtoChecker(proto)
    domains = [range(variable.domain[0], variable.domain[-1] + 1) for variable in proto.variables]
    solutions = 0
    for values in product(*domains):
        restored = other.solution(values)
        is_solution = checker.first_broken(values) is None
        assert is_solution == (original.fault_in(restored) is None)
        terms = zip(proto.objective.coeffs, proto.objective.vars, strict=True)
        assert sum(weight * values[place] for weight, place in terms) == restored[0] - restored[2]
        solutions += is_solution
    assert solutions > 3


def test_the_order_in_which_constraints_were_stated_leaves_no_trace():
    one, other = (reordered(cp_sat_model(backwards), "a").problem for backwards in (False, True))
    assert one.files == other.files
    assert one.files != reordered(cp_sat_model(), "b").problem.files


def test_a_model_in_our_notation_keeps_its_solutions():
    model = Model(
        dict.fromkeys("abcd", "0..2"), ["a < b", "b != c", "c + d == 2 * a"], minimize="d"
    )
    other = reordered(model, "a")
    assert other.problem.names != model.names and other.problem.sense == "minimize"
    assignments = list(product(range(3), repeat=4))
    theirs = rules.are_solutions([(other.problem, values) for values in assignments])
    ours = rules.are_solutions([(model, other.solution(values)) for values in assignments])
    assert list(theirs) == list(ours) and any(ours)
