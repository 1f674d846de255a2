"""Five projects whose costs sum past 2^31. The budget binds, unless a loan costs 3 points."""

from ortools.sat.python import cp_model

COST = [1300000080, 1700000002, 900000020, 1800000097, 800000034]
GAIN = [3, 5, 2, 5, 2]


def build(at_least=None, spare=0):
    m = cp_model.CpModel()
    do = [m.new_bool_var(f"do{i}") for i in range(5)]
    loan, grant, neither = (m.new_bool_var(name) for name in ("loan", "grant", "neither"))
    m.add(loan + grant + neither == 1)
    m.add(sum(c * x for c, x in zip(COST, do, strict=False)) <= 3250000116).only_enforce_if(~loan)
    m.add(do[0] + do[1] + grant <= 1)
    points = sum(g * x for g, x in zip(GAIN, do, strict=False)) - 3 * loan + grant
    for i in range(spare):  # only to be too many for brute force
        m.new_int_var(0, 9, f"spare{i}")
    if at_least is None:
        m.maximize(points)
    else:
        m.add(points >= at_least)
    return m
