"""The set `optimisation`, against published optima and plain searches."""

import re
from itertools import pairwise, permutations

import pytest

import compare
from compare.puzzles import optimisation, sets
from compare.verify import rules
from solvers import problem_of
from solvers.cpsat import CpSat
from solvers.passes.decomposition import decomposed

# Fisher and Thompson's ft06: for each job, the machine and the length of each step.
FT06 = [
    [(2, 1), (0, 3), (1, 6), (3, 7), (5, 3), (4, 6)],
    [(1, 8), (2, 5), (4, 10), (5, 10), (0, 10), (3, 4)],
    [(2, 5), (3, 4), (5, 8), (0, 9), (1, 1), (4, 7)],
    [(1, 5), (0, 5), (2, 5), (3, 3), (4, 8), (5, 9)],
    [(2, 9), (1, 3), (4, 5), (5, 4), (0, 3), (3, 1)],
    [(1, 3), (3, 3), (5, 9), (0, 10), (4, 4), (2, 1)],
]


def optimum(model):
    cpsat, found = CpSat(), []
    taken = decomposed(model, cpsat.takes).model
    assert cpsat.optimise(taken, lambda solution=None, bound=None: found.append(solution)).exhausted
    best = tuple([*filter(None, found)][-1][: len(model.variables)])
    assert rules.is_solution(model, best)
    return rules.objective_value(model, best)


def numbers(text):
    return [int(word) for word in re.findall(r"\b\d+", text)]


def test_the_file_is_what_its_generator_writes_and_reads_back_whole():
    lines = list(optimisation.lines())
    assert sets.named("optimisation").path.read_text() == "".join(lines)
    problems = compare.load_puzzles("optimisation")
    assert len(problems) == sets.named("optimisation").puzzles == len(lines)
    assert all(problem_of(key).objective for key in problems["problem"])


@pytest.mark.parametrize(("marks", "length"), [(4, 6), (5, 11), (6, 17), (7, 25)])
def test_the_shortest_golomb_rulers(marks, length):
    assert optimum(optimisation.golomb(marks)) == length


def test_the_job_shop_ft06():
    assert optimum(optimisation.job_shop_of(FT06)) == 55


def test_mycielski_graphs_need_as_many_colours_as_their_order():
    assert [optimum(optimisation.fewest_colours(n)) for n in (2, 3, 4)] == [2, 3, 4]


def test_a_knapsack_against_dynamic_programming():
    data = (model := optimisation.knapsack(24)).as_json()
    *weights, room = numbers(data["constraints"][0])
    best = [0] * (room + 1)
    for weight, value in zip(weights, numbers(data["maximize"]), strict=True):
        best = [
            max(old, value + best[r - weight]) if r >= weight else old for r, old in enumerate(best)
        ]
    assert optimum(model) == best[-1]


def test_a_tour_against_every_order():
    model = optimisation.salesman(7)
    legs = list(map(numbers, model.as_json()["minimize"].split(" + ")))
    tours = ([0, *order, 0] for order in permutations(range(1, 7)))
    assert optimum(model) == min(sum(legs[a][b] for a, b in pairwise(tour)) for tour in tours)
