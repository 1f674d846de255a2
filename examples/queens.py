"""Three formulations of n queens, each for another library. To compare them:

compare run --model 'pairs=examples/queens.py:pairs:n={6,8,10}' \\
            --model 'lines=examples/queens.py:lines:n={6,8,10}'
"""

from itertools import combinations


def pairs(n):
    """python-constraint: each queen's row, with a function for each pair of queens."""
    from constraint import Problem

    problem = Problem()
    problem.addVariables([f"q{column}" for column in range(n)], range(n))
    for a, b in combinations(range(n), 2):
        problem.addConstraint(
            lambda x, y, gap=b - a: abs(x - y) not in (0, gap), (f"q{a}", f"q{b}")
        )
    return problem


def squares(n):
    """CP-SAT: a Boolean for each square."""
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    queen = {(r, c): model.new_bool_var(f"queen[{r},{c}]") for r in range(n) for c in range(n)}
    for i in range(n):
        model.add_exactly_one(queen[i, c] for c in range(n))
        model.add_exactly_one(queen[r, i] for r in range(n))
    for i in range(2 * n - 1):
        model.add_at_most_one(queen[r, c] for r, c in queen if r + c == i)
        model.add_at_most_one(queen[r, c] for r, c in queen if r - c == i - n + 1)
    return model


def lines(n):
    """compare's own notation: each queen's row, and three times all_different."""
    from solvers import Model

    terms = [", ".join(f"q{i} + {slope * i}" for i in range(n)) for slope in (-1, 0, 1)]
    return Model({f"q{i}": range(n) for i in range(n)}, [f"all_different({t})" for t in terms])
