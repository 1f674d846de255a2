"""Conflicts and sets to drop of seeded random models, held against brute force.

Each constraint comes with a Python expression of its own, so the brute force shares no code with
compare.
"""

import json
from itertools import combinations, product
from random import Random

import pytest
from google.protobuf import text_format

from compare.diagnosis.reduction import minimal
from compare.diagnosis.why.investigation import Investigation
from compare.diagnosis.why.oracle import Oracle
from compare.readers.cp_sat.original import CpSatOriginal
from compare.readers.entry import Entry
from solvers import Model
from solvers.cpsat.loading import parse

pytestmark = pytest.mark.usefixtures("shared_references")

DOMAINS = {"a": range(4), "b": range(4), "c": range(1, 4), "p": range(2), "q": range(2)}
ASSIGNMENTS = [dict(zip(DOMAINS, each, strict=True)) for each in product(*DOMAINS.values())]
CASES = 15  # the number of models without a solution, in each language


def random_model(rng):
    """A model in our notation, and for each constraint its Python and the others that it needs."""
    pairs = []
    for _ in range(rng.randint(5, 9)):
        x, y, z = rng.sample("abc", 3)
        n = rng.randint(0, 3)
        text = rng.choice(
            [
                f"{x} + {n} < {y}",
                f"{x} + {y} == {z} + {n}",
                f"p or {x} == {n}",
                f"not p and q != {x}",
                f"{x} // {y} == {n}",
                f"{x} * {y} > {z} + q",
                f"[{x}, {n}][{y}] != {z}",
                f"all_different({x}, {y}, {z}, p)",
            ]
        )
        pairs.append((text, ()))
    return Model(DOMAINS, [text for text, _ in pairs]), pairs, list(range(len(pairs)))


def random_proto(rng):
    """The same for CP-SAT, where several constraints share each source line."""
    stated = []

    def term(name):
        return f"{{vars: {list(DOMAINS).index(name)} coeffs: 1}}"

    while len(stated) < 8:
        x, y, z = rng.sample("abc", 3)
        i, j, n = "abc".index(x), "abc".index(y), rng.randint(0, 3)
        linear = f"linear {{vars: [{i}, {j}] coeffs: [1, -1] domain: [{n}, 9]}}"
        operands = f"exprs {term(x)} exprs {term(y)}"
        function = f"{{target {term(z)} {operands}}}"
        choices = [
            (linear, f"{x} - {y} >= {n}"),
            (f"enforcement_literal: -4 {linear}", f"p or {x} - {y} >= {n}"),
            ("bool_and {literals: [-4, 4]}", "not p and q"),
            ("exactly_one {literals: [3, -5]}", "p == q"),
            ("at_most_one {literals: [-4, 4]}", "p or not q"),
            (f"all_diff {{{operands} exprs {term('p')}}}", f"{x} != {y} != p != {x}"),
            (f"lin_max {function}", f"{z} == max({x}, {y})"),
            (f"int_prod {function}", f"{z} == {x} * {y}"),
            None,
        ]  # fmt: skip
        choice = rng.choice(choices)
        if choice:
            stated.append((*choice, ()))
            continue
        tasks = len(stated), len(stated) + 1
        for name, place in ((x, i), (y, j)):
            end = f"{{vars: {place} coeffs: 1 offset: 3}}"
            task = f"interval {{start {term(name)} size {{offset: 3}} end {end}}}"
            stated.append((task, "True", ()))
        stated.append((f"no_overlap {{intervals: {list(tasks)}}}", f"abs({x} - {y}) >= 3", tasks))
    text = " ".join(
        f"variables {{name: '{n}' domain: [{d[0]}, {d[-1]}]}}" for n, d in DOMAINS.items()
    )
    text += " ".join(f"constraints {{{each[0]}}}" for each in stated)
    lines = [rng.randrange(4) for _ in stated]
    files = {
        "model.pb": text_format.Parse(text, parse(b"")).SerializeToString(),
        "lines.json": json.dumps([[["m.py", n + 1, "..."] for n in range(4)], lines]).encode(),
    }
    return CpSatOriginal.of(files, {"parameters": {}}), [each[1:] for each in stated], lines


def holds(python, values):
    def all_different(*items):
        return len(set(items)) == len(items)

    try:
        return bool(eval(python, {"all_different": all_different}, values))
    except (ZeroDivisionError, IndexError):
        return False


def satisfiability(constraints):
    """A function that tells whether the constraints with some numbers have a solution."""
    allowed = []
    for python, _ in constraints:
        code = compile(python, "", "eval")
        allowed.append({n for n, values in enumerate(ASSIGNMENTS) if holds(code, values)})

    def has_solution(kept):
        active = [allowed[n] for n in kept if set(constraints[n][1]) <= set(kept)]
        return bool(set(range(len(ASSIGNMENTS))).intersection(*active))

    return has_solution


def check(problem, constraints, lines):
    """Hold all that `why` says of a problem to brute force, and return how many it drops."""
    has_solution, every = satisfiability(constraints), range(len(constraints))
    evidence = Investigation(Entry(problem), 600, print, print).run(None, None, None)
    if has_solution(every):
        assert evidence.solution and not evidence.conflict
        return 0

    conflict = evidence.conflict.constraints
    assert not has_solution(conflict)
    assert all(has_solution(set(conflict) - {member}) for member in conflict)
    assert evidence.conflict.is_minimal and evidence.confirmation.confirmed_by
    for fewer in combinations(set(lines), len({lines[n] for n in conflict}) - 1):
        assert has_solution([n for n in every if lines[n] in fewer])

    dropped, rest, is_smallest = evidence.drop
    assert is_smallest
    kept = set(every) - set(dropped)
    values = dict(zip(DOMAINS, rest.solution, strict=True))
    assert all(holds(constraints[n][0], values) for n in kept if set(constraints[n][1]) <= kept)
    assert not any(has_solution(set(every) - set(s)) for s in combinations(every, len(dropped) - 1))
    return len(dropped)


@pytest.mark.parametrize("make", [random_model, random_proto])
def test_conflicts_are_minimal_on_the_fewest_lines_and_drops_are_smallest(make):
    sizes = []
    seeds = iter(range(1000))
    while sum(size > 0 for size in sizes) < CASES:
        sizes.append(check(*make(Random(next(seeds)))))
    assert {1, 2} <= set(sizes)


def test_a_wrong_core_does_no_harm(monkeypatch):
    monkeypatch.setattr(Oracle, "core", lambda oracle, constraints: constraints[1::2])
    assert sum(check(*random_proto(Random(seed))) for seed in range(5))


def test_minimal_leaves_nothing_that_could_go_even_if_the_test_is_not_monotone():
    for seed in range(200):
        rng = Random(seed)
        verdicts = {tuple(range(9)): True}

        def test(kept, rng=rng, verdicts=verdicts):
            return verdicts.setdefault(tuple(kept), rng.random() < 0.3)

        kept = minimal(range(9), test)
        assert verdicts[tuple(kept)]
        assert not any(verdicts[tuple(n for n in kept if n != gone)] for gone in kept)
