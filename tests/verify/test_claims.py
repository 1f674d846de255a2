"""Claims and evidence, with no solver."""

import math
from typing import NamedTuple

import pytest

from compare.verify.claims import (
    BoundClaim,
    BoundEvidence,
    CountEvidence,
    Witness,
    refuted_claims,
    stored_claim,
)
from solvers import Model

BEST = Model({"a": "0..9"}, [], maximize="a")


class Engine(NamedTuple):
    name: str

    def confirms(self, claimant):
        return claimant != self


@pytest.mark.parametrize(
    ("row", "said"),
    [
        (("solved", 7, 7), "false optimum: 8 beats 7: rival has a=8"),
        (("feasible", 5, 7), "false bound: 8 beats 7: rival has a=8"),
        (("unsolvable", None, None), "false none: rival has a=8"),
        (("solved", 8, 8), None),
        (("feasible", 5, 9), None),
    ],
)
def test_a_better_solution_refutes_a_stored_claim(row, said):
    claim = stored_claim(row[0], "maximize", *row[1:])
    refuted = refuted_claims({"mine": claim}, {"rival": -8, "worse": -2})
    assert refuted == ([("mine", "rival")] if said else [])
    if said:
        assert str(claim.fault(BEST, Witness((8,), -8, "rival"))) == said


def test_a_heuristic_and_a_wrong_answer_claim_nothing():
    assert stored_claim("feasible", "minimize", 5, None) is None
    assert stored_claim("wrong", "minimize", 5, 5) is None


def test_fractions_refute_only_beyond_the_tolerance_and_integers_exactly():
    assert not BoundClaim(2.5, 2.5).is_refuted_by(2.49995)
    assert BoundClaim(2.5, 2.5).is_refuted_by(2.499)
    assert BoundClaim(10**15, 10**15).is_refuted_by(10**15 - 1)


def test_a_bound_is_confirmed_by_another_engine_whose_own_bound_stands():
    mine, other, claim = Engine("mine"), Engine("other"), BoundClaim(4, 4)
    evidence = BoundEvidence(Witness((4,), 4, "mine"))
    evidence.add_bound(mine, 4)
    evidence.add_bound(other, 3)
    evidence.add_bound(other, math.inf)
    assert evidence.is_open(claim, mine)
    evidence.add_bound(other, 4)
    assert evidence.confirms(claim, mine)


def test_solutions_that_differ_only_in_helpers_are_one_witness():
    mine = Engine("mine")
    evidence = CountEvidence(Model({"a": "0..1", "h": "0..1"}, [], helpers=["h"]))
    evidence.add_solution((0, 0), "mine")
    evidence.add_solution((0, 1), "other")
    evidence.add_count(mine, 1)
    assert evidence.fault_in_count([(0, 1)], mine) is None and not evidence.is_complete_for(mine)
    evidence.add_solution((1, 1), "other")
    assert evidence.fault_in_count([(0, 1)], mine).witness == (1, 1)
    assert evidence.fault_in_deductions((0, None)).cells == (0,)
