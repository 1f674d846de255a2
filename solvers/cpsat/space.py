"""The parameters of CP-SAT that `compare tune` tries.

Each parameter changes how CP-SAT searches, but not what it may answer. So none of them sets a gap
or a limit, or makes the search incomplete.

Most of them are parameters in which the workers of CP-SAT's own portfolio differ (see
`GetNamedParameters` in its cp_model_search.cc). A single worker runs only one of the portfolio's
settings, so the others are worth trying.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from solvers import Model, Original, Problem
from solvers.contract import TuningSpace
from solvers.cpsat.loading import parse

# In these tables, the first value of each parameter is the library's default.
ON, OFF = ("true", "false"), ("false", "true")
FOR_ANY_MODEL = {
    "linearization_level": ("1", "0", "2"),
    "cp_model_probing_level": ("2", "0", "1"),
    "cp_model_presolve": ON,
    "search_branching": (
        "automatic_search",
        "portfolio_with_quick_restart_search",
        "fixed_search",
        "pseudo_cost_search",
        "lp_search",
        "portfolio_search",
    ),
    "symmetry_level": ("2", "0"),
    "use_sat_inprocessing": ON,
    "max_presolve_iterations": ("3", "1"),
    "cut_level": ("1", "0"),
    "add_lp_constraints_lazily": ON,
    "boolean_encoding_level": ("1", "0", "2"),
    "use_phase_saving": ON,
    "use_erwa_heuristic": OFF,
    "initial_polarity": ("polarity_false", "polarity_true"),
    "find_big_linear_overlap": ON,
    "clause_cleanup_ordering": ("clause_activity", "clause_lbd"),
    "minimization_algorithm": ("recursive", "simple"),
}
FOR_OBJECTIVES = {
    "optimize_with_core": OFF,
    "use_objective_lb_search": OFF,
    "optimize_with_lb_tree_search": OFF,
    "exploit_best_solution": OFF,
    "core_minimization_level": ("2", "1"),
}
# These parameters are listed by kind of constraint, and matter only to a model that has that kind.
FOR_CONSTRAINTS: Mapping[str, Mapping[str, Sequence[str]]] = {
    "no_overlap": {
        "use_precedences_in_disjunctive_constraint": ON,
        "use_strong_propagation_in_disjunctive": OFF,
        "use_dynamic_precedence_in_disjunctive": OFF,
    },
    "cumulative": {
        "use_overload_checker_in_cumulative": OFF,
        "use_timetable_edge_finding_in_cumulative": OFF,
        "use_disjunctive_constraint_in_cumulative": ON,
    },
    "no_overlap_2d": {
        "use_timetabling_in_no_overlap_2d": OFF,
        "use_energetic_reasoning_in_no_overlap_2d": OFF,
    },
}

# These are the settings of the workers in CP-SAT's own portfolio, under the names that CP-SAT gives
# them.
FIRST_GUESSES = {
    "no_lp": {"linearization_level": "0"},
    # This is the light presolve with which CP-SAT solves its own small subproblems.
    "lns": {
        "cp_model_probing_level": "0",
        "symmetry_level": "0",
        "use_sat_inprocessing": "false",
        "find_big_linear_overlap": "false",
    },
    "max_lp": {"linearization_level": "2", "add_lp_constraints_lazily": "false"},
    "core": {"optimize_with_core": "true", "linearization_level": "0"},
    "quick_restart_no_lp": {
        "search_branching": "portfolio_with_quick_restart_search",
        "linearization_level": "0",
    },
    "reduced_costs": {"search_branching": "lp_search", "linearization_level": "2"},
    "pseudo_costs": {
        "search_branching": "pseudo_cost_search",
        "linearization_level": "2",
        "exploit_best_solution": "true",
    },
    "lb_tree_search": {"optimize_with_lb_tree_search": "true", "linearization_level": "2"},
}


def space_for(
    problems: Sequence[Problem], options: Mapping[str, str], on_grids: Mapping[str, Any]
) -> TuningSpace:
    """The parameter values to try on these problems, apart from those already in force.

    `on_grids` has the parameters that the adapter itself sets for a grid.
    """
    table: dict[str, Sequence[str]] = dict(FOR_ANY_MODEL)
    if any(problem.sense for problem in problems):
        table |= FOR_OBJECTIVES
    constraints = {kind for problem in problems for kind in _kinds_of_constraint(problem)}
    for kind, parameters in FOR_CONSTRAINTS.items():
        if kind in constraints:
            table |= parameters

    starts = [_set_before(problem, on_grids) | dict(options) for problem in problems]
    values = {}
    for name, choices in table.items():
        present = {start.get(name, choices[0]) for start in starts}
        values[name] = [choice for choice in choices if {choice} != present]
    guesses = [guess for guess in FIRST_GUESSES.values() if guess.keys() <= table.keys()]
    return TuningSpace(values, guesses)


def _is_cp_sat_model(problem: Problem) -> bool:
    return problem.form == "cp-sat"


def _kinds_of_constraint(problem: Problem) -> set[str]:
    if isinstance(problem, Model):
        return set(problem.globals)
    if not isinstance(problem, Original):
        return set()
    if not _is_cp_sat_model(problem):
        # Assume that the problem has every kind of constraint. To find out, we would have to
        # translate it, which can take long.
        return set(FOR_CONSTRAINTS)
    constraints = parse(problem.files["model.pb"]).constraints
    return {constraint.WhichOneof("constraint") for constraint in constraints}


def _set_before(problem: Problem, on_grids: Mapping[str, Any]) -> dict[str, str]:
    """The parameters that the user's script, or the adapter, sets for this problem."""
    if isinstance(problem, Original) and _is_cp_sat_model(problem):
        lines = problem.about["parameters"]
        return {name: line.partition(":")[2].strip().lower() for name, line in lines.items()}
    if problem.is_grid:
        return {name: str(value).lower() for name, value in on_grids.items()}
    return {}
