"""Each rewriting that solvers share, held against the verifier by brute force."""

from itertools import product
from random import Random

import pytest
from helpers import EVERYTHING

from compare.puzzles.generating.random_models import random_model
from compare.verify import rules
from compare.verify.definitions import DEFINITIONS
from solvers import Model, problem_of
from solvers.contract import Unsupported
from solvers.passes import decomposition
from solvers.passes.decomposition import decomposed
from solvers.passes.portable import portable, portable_objective
from solvers.passes.sums import Sum, implied_sums, linear_form
from solvers.plain import backtracking
from solvers.problems import model as model_module
from solvers.problems.constraints import GLOBALS
from solvers.problems.expression import Node, evaluator, walk
from solvers.problems.printing import text_of

MANY = 400 if EVERYTHING else 100


def models(count, **more):
    rng = Random(0)
    return [random_model(rng, **more) for _ in range(count)]


def solutions_without_globals(model, width):
    """With every repeat, so that a new variable which is free to vary shows."""
    return sorted(values[:width] for values in backtracking.solve(model, 10**6).solutions)


def test_every_global_has_a_definition():
    assert set(GLOBALS) == set(DEFINITIONS)


@pytest.mark.parametrize("name", GLOBALS)
def test_a_decomposition_has_just_the_solutions_of_its_global(name):
    counts = set()
    for model in models(100, with_global=name):
        expected = sorted(rules.brute_force(model))
        basic, names = decomposed(model)
        assert not basic.globals and set(names) == model.globals
        assert solutions_without_globals(basic, len(model.variables)) == expected, model.key
        counts.add(len(expected))
    assert len(counts) > 8


def test_portable_conditions_have_just_the_solutions_and_the_objective():
    for model in [*models(MANY), *models(MANY // 2, objective=True)]:
        basic = decomposed(model).model
        conditions = Model(basic.variables, list(portable(basic)))
        expected = sorted(rules.brute_force(model))
        assert solutions_without_globals(conditions, len(model.variables)) == expected, model.key
        if model.objective and basic.variables == model.variables:
            value = evaluator(portable_objective(basic))
            for solution in expected:
                named = dict(zip(model.variables, solution, strict=True))
                assert value(named) == rules.objective_value(model, solution), model.key


def test_globals_that_are_kept_stay_whole_through_portable():
    kept = set()
    for model in (each for name in GLOBALS for each in models(40, with_global=name)):
        whole = decomposed(model, lambda node: True).model
        if whole.variables == model.variables:
            conditions = Model(whole.variables, list(portable(whole)))
            assert rules.brute_force(conditions) == rules.brute_force(model), model.key
            kept |= conditions.globals
    assert kept == set(GLOBALS)


def test_portable_division_has_no_negative_operand_and_no_larger_value():
    variables = {"a": [-50_000, -7, 0, 7], "b": [-50_000, -2, 0, 1, 50_000]}
    for op in ("//", "%"):
        model = Model(variables, [], minimize=f"a {op} b")
        tree = portable_objective(model)
        for a, b in product(*variables.values()):
            for part in walk(tree):
                assert abs(evaluator(part)({"a": a, "b": b})) <= 50_001
                if isinstance(part, Node) and part.op == op:
                    dividend, divisor = (evaluator(arg)({"a": a, "b": b}) for arg in part.args)
                    assert dividend >= 0 and divisor >= 1


def test_a_linear_form_has_the_value_of_its_tree():
    for model in models(MANY // 2, objective=True):
        tree = portable_objective(basic := decomposed(model).model)
        terms, constant = linear_form((1, tree))
        values = {name: domain[-1] for name, domain in basic.variables.items()}
        parts = sum(weight * evaluator(term)(values) for term, weight in terms.items())
        assert parts + constant == evaluator(tree)(values), model.key


def test_implied_sums_hold_wherever_the_given_ones_do():
    rng, found = Random(0), 0
    for _ in range(100):
        values = {f"x{n}": rng.randint(1, 9) for n in range(12)}

        def sums(size, values=values):
            names = rng.sample(list(values), 12)
            groups = [names[start : start + size] for start in range(0, 12, size)]
            return [Sum(dict.fromkeys(g, 1), sum(map(values.get, g))) for g in groups]

        for terms, total in implied_sums([*sums(4), *sums(4)], sums(rng.choice([2, 3]))):
            assert sum(weight * values[name] for name, weight in terms.items()) == total
            found += 1
    assert found > 100


def test_printed_text_reads_as_the_same_model():
    for model in models(MANY, objective=True):
        texts = [text_of(tree) for tree in model.trees]
        again = Model(model.variables, texts, minimize=text_of(model.objective.tree))
        assert sorted(rules.brute_force(again)) == sorted(found := rules.brute_force(model)), texts
        assert not found or rules.objective_values(again, found) == rules.objective_values(
            model, found
        )
        assert Model.from_json(model.as_json()) == model


def test_a_table_that_constraints_share_is_held_and_stored_once():
    rows = [(n, n * n % 97) for n in range(2000)]
    variables = {f"x{n}": range(2000) for n in range(50)}
    named = Model(variables, [f"(x{n}, x{n + 1}) in t" for n in range(49)], tables={"t": rows})
    written = Model(variables, named.constraints[:3])
    for model in (named, written, problem_of(named.key)):
        assert len({id(tree.rows) for tree in model.trees}) == 1
        assert len(model.key) < 1.2 * len(str(rows))
    assert Model.from_json(written.as_json()) == written


def test_a_decomposition_past_the_limits_is_declined(monkeypatch):
    model = Model(dict.fromkeys("abcdef", "0..9"), ["all_different_except([a,b,c,d,e,f], [0])"])
    for module in (decomposition, model_module):
        monkeypatch.setattr(module, "MAX_CONSTRAINTS", 10)
    with pytest.raises(Unsupported, match="with all_different_except decomposed, it is past"):
        decomposed(model)


def test_n_values_is_decomposed_over_the_values_that_can_occur():
    variables = {f"x{n}": [0, 500, 1000] for n in range(400)}
    model = decomposed(Model(variables, [], minimize=f"n_values([{', '.join(variables)}])")).model
    assert evaluator(model.objective.tree)(dict.fromkeys(variables, 0) | {"x7": 1000}) == 2


def test_a_variable_may_have_the_name_of_a_function():
    model = Model({"circuit": "0..1", "helper1": "0..1"}, ["circuit([circuit, helper1])"])
    assert rules.brute_force(model) == ((1, 0),)
    assert solutions_without_globals(decomposed(problem_of(model.key)).model, 2) == [(1, 0)]


def test_an_unknown_operator_is_an_error():
    with pytest.raises(ValueError, match="'xor' is not a basic operator"):
        evaluator(Node("xor", (1, 1)))


def test_a_further_constraint_on_a_grid_is_part_of_the_key():
    grid = problem_of("2x2 " + "." * 16).as_model()
    more = Model(grid.variables, [*grid.constraints, "r1c1 == 1"])
    assert more != grid and problem_of(more.key).trees == more.trees
