"""Seeded CpModels: CP-SAT by itself, against our checker of the proto and our translation."""

import sys
from itertools import product
from random import Random

from ortools.sat import cp_model_pb2
from ortools.sat.python import cp_model

from compare.readers.libraries import problem_of_object
from compare.verify import rules
from solvers.cpsat import CpSat
from solvers.passes.decomposition import decomposed

ENFORCED = ("linear", "bool_", "table", "circuit", "element", "lin_max", "exactly_one")


def random_model(rng):
    model, pick = cp_model.CpModel(), rng.choice
    domains = [rng.sample(range(-3, 5), 3), rng.sample(range(-2, 4), 4), [0, 1, 2], [0, 1, 2]]
    xs = [
        model.new_int_var_from_domain(cp_model.Domain.from_values(d), pick("xy")) for d in domains
    ]
    bs = [model.new_bool_var(f"b[{i}]") for i in range(4)]

    def term():
        return pick([pick(xs), pick(xs), pick(xs) + 1, -pick(xs), 2 * pick(xs), rng.randint(0, 2)])

    def literal():
        return pick([pick(bs), pick(bs), ~pick(bs), True])

    def some(make, least=2):
        return [make() for _ in range(rng.randint(least, 3))]

    def task():
        size = pick([0, 1, 2, xs[2], xs[1]])
        if isinstance(size, int) and rng.random() < 0.8:
            return model.new_optional_fixed_size_interval_var(term(), size, literal(), "")
        return model.new_optional_interval_var(term(), size, pick(xs), literal(), "")

    def arcs():
        loops = rng.random() < 0.5
        pairs = [(a, b) for a in (-1, 2, 5) for b in (-1, 2, 5) if loops or a != b]
        return [(a, b, pick([pick(bs), ~pick(bs)])) for a, b in [*pairs[1:], pick(pairs)]]

    def rows():
        return [(rng.randint(0, 2), rng.randint(0, 2)) for _ in range(rng.randint(1, 6))]

    moves = [
        (state, value, rng.randint(0, 1)) for state in (0, 1) for value in rng.sample(range(3), 2)
    ]
    runs = cp_model.Domain.from_intervals([[-99, -3], [0, 0], [rng.randint(2, 4), 99]])
    kinds = [
        lambda: model.add(term() + pick(xs) <= term()),
        lambda: model.add(3 * pick(xs) + pick(bs) != term()),
        lambda: model.add(pick(xs) == term() + ~pick(bs)),
        lambda: model.add_linear_constraint(sum(xs), 0, rng.randint(0, 4)),
        lambda: model.add_linear_expression_in_domain(pick([1, 40]) * xs[0] + xs[1], runs),
        lambda: model.add_bool_or(some(literal, 0)),
        lambda: model.add_bool_and(some(literal)),
        lambda: model.add_bool_xor(some(literal)),
        lambda: model.add_at_most_one(some(literal)),
        lambda: model.add_exactly_one(some(literal)),
        lambda: model.add_max_equality(term(), some(term)),
        lambda: model.add_min_equality(term(), some(term)),
        lambda: model.add_abs_equality(term(), term()),
        lambda: model.add_multiplication_equality(term(), some(term)),
        lambda: model.add_division_equality(term(), term(), pick([2, -2, xs[2] + 1, -xs[2] - 1])),
        lambda: model.add_modulo_equality(term(), term(), pick([2, 3, xs[2] + 1])),
        lambda: model.add_all_different(some(term)),
        lambda: model.add_element(pick(xs), some(term), term()),
        lambda: model.add_allowed_assignments(rng.sample(xs, 2), rows()),
        lambda: model.add_forbidden_assignments(rng.sample(xs, 2), rows()),
        lambda: model.add_automaton(xs[1:], 0, [1], moves),
        lambda: model.add_inverse(xs[:2], xs[2:]),
        lambda: model.add_circuit(arcs()),
        lambda: model.add_multiple_circuit(
            [(a, b, literal()) for a in range(3) for b in range(3) if a or b]
        ),
        lambda: model.add_no_overlap(some(task)),
        lambda: model.add_no_overlap_2d([task(), task()], [task(), task()]),
        lambda: model.add_cumulative(
            [task(), task()], [pick([1, 2, xs[3]]), 1], pick([1, 2, xs[2]])
        ),
        lambda: model.add_reservoir_constraint_with_active(xs[:3], [2, -1, -2], bs[:3], -1, 1),
    ]
    for _ in range(rng.randint(1, 2)):
        constraint = pick(kinds)()
        # On other kinds 9.15 itself loses solutions, or crashes.
        if str(constraint.proto).startswith(ENFORCED) and rng.random() < 0.5:
            constraint.only_enforce_if(some(literal, 1)[:2])
    return model, pick([model.minimize, model.maximize]), term() + 3 * pick(xs) - 7


class Solutions(cp_model.CpSolverSolutionCallback):
    def __init__(self, model):
        super().__init__()
        self.found, solver = set(), cp_model.CpSolver()
        solver.parameters.enumerate_all_solutions, solver.parameters.num_workers = True, 1
        solver.solve(model, self)

    def on_solution_callback(self):
        self.found.add(tuple(self.response_proto.solution)[:8])


def accepts(model, solution):
    """9.15 leaves some solutions out when it lists them, and yet accepts each one."""
    fixed = model.clone()
    for place, value in enumerate(solution):
        fixed.add(fixed.get_int_var_from_proto_index(place) == value)
    return cp_model.CpSolver().solve(fixed) == cp_model.OPTIMAL


def assignments(model):
    domains = [list(variable.domain) for variable in model.proto.variables]
    runs = [zip(ends[::2], ends[1::2], strict=True) for ends in domains]
    return list(product(*[[v for a, b in each for v in range(a, b + 1)] for each in runs]))


def check(seed, adapter, kinds):
    rng = Random(seed)
    model, set_objective, objective = random_model(rng)
    if model.validate():  # older versions allow few enforcement literals
        return None
    original, theirs = problem_of_object(model), Solutions(model).found
    kinds.update(each.WhichOneof("constraint") for each in original.proto.constraints)
    # Every assignment is tried, so each solution is also seen with each one value spoilt.
    every = assignments(model)
    whole = [one for one in every if original.checker.first_broken(one) is None]
    assert not any(original.verify(whole))
    rejected = sorted(set(every) - set(whole))
    assert all(original.verify(rng.sample(rejected, min(20, len(rejected)))))
    ours = [one[:8] for one in whole]
    theirs |= {one for one in ours if one not in theirs and accepts(model, one)}
    assert ours == sorted(theirs)
    for solution in whole[:3]:
        place = rng.randrange(len(solution))
        assert original.verify([(*solution[:place], 5, *solution[place + 1 :])])[0]
        assert original.read_answer(original.answer_text(solution)) == solution
    if original.is_translatable():
        translation = original.translation
        assert sorted(map(translation.lift, rules.brute_force(translation.model))) == whole
        for solution in whole[:3]:
            assert not rules.faults(translation.model, translation.project(solution), True)
        found = adapter.solve(decomposed(translation.model, adapter.takes).model, 10**6).solutions
        assert sorted(tuple(one[:8]) for one in found) == ours
    else:
        assert "routes" in str(model.proto)
    if theirs:
        set_objective(objective * rng.choice([1, 0.25, 0.1]))
        original, solver = problem_of_object(model), cp_model.CpSolver()
        solver.parameters.num_workers = 1
        assert solver.solve(model) == cp_model.OPTIMAL
        best = max if original.sense == "maximize" else min
        assert abs(best(original.objective_values(whole)) - solver.objective_value) < 1e-9
        if original.is_translatable():
            translated, _, _, unit = original.translation
            values = rules.objective_values(translated, rules.brute_force(translated))
            assert abs(best(values) * unit - solver.objective_value) < 1e-9
    return len(theirs)


if __name__ == "__main__":
    counts, kinds, adapter = set(), set(), CpSat()
    for seed in range(int(sys.argv[1])):
        print("seed", seed, file=sys.stderr)
        counts.add(check(seed, adapter, kinds))
    assert 0 in counts and len(counts) > 20
    every_kind = cp_model_pb2.ConstraintProto.DESCRIPTOR.oneofs_by_name["constraint"].fields
    assert {field.name for field in every_kind} - kinds == {"dummy_constraint"}
