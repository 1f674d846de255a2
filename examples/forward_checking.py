"""A general solver in the textbook's form. Try it on any problem:

compare run --set classics --solver examples/forward_checking.py:solve --solver cpsat
"""


def solve(variables, domains, constraints, counters):
    """Backtracking with forward checking, on the variable with the fewest values left.

    Each constraint is a pair: its variables, and a function of their values. This yields every
    solution, so it can count them too. To return one solution, or None, is enough.
    """
    watching = {variable: [] for variable in variables}
    for scope, holds in constraints:
        for variable in scope:
            watching[variable].append((scope, holds))
    counters["guesses"] = 0

    def prune(domains, assignment, constraints):
        """The domains without the values that a constraint's last open variable cannot take."""
        domains = dict(domains)
        for scope, holds in constraints:
            unassigned = [variable for variable in scope if variable not in assignment]
            if len(unassigned) == 1:
                (last,) = unassigned
                domains[last] = [
                    value
                    for value in domains[last]
                    if holds(*[assignment.get(variable, value) for variable in scope])
                ]
        return domains

    def search(domains, assignment):
        if len(assignment) == len(variables):
            yield assignment
            return
        variable = min((v for v in variables if v not in assignment), key=lambda v: len(domains[v]))
        for value in domains[variable]:
            counters["guesses"] += len(domains[variable]) > 1
            extended = assignment | {variable: value}
            yield from search(prune(domains, extended, watching[variable]), extended)

    yield from search(prune(domains, {}, constraints), {})
