"""One suite for every solver, and the suite itself on solvers that must not pass it."""

import contextlib
import threading

import pytest
from helpers import FAULTY, needs

from compare.conformance import HARD_CASES, Conformance
from compare.engine import registry
from compare.engine.lane import Lane, Setup
from compare.engine.reference import Reference
from compare.engine.settings import Settings
from compare.engine.specs import parse_spec
from solvers import Puzzle

WITH_OPTIONS = [
    "tuples:max_size=1",
    "cpsat:model=alldiff",
    "cpsat:workers=2,tuned=false",
    "python-constraint:model=textbook",
    "python-constraint:solver=optimized",
    "sat:engine=cadical153",
]


@pytest.fixture(scope="module")
def open_lane():
    """All lanes share one reference, whose workers take longer to start than to answer."""
    reference = Reference(Settings(), threading.Event())

    @contextlib.contextmanager
    def open_lane(spec):
        lane = Lane(Setup([parse_spec(spec)], Settings()))
        lane.reference, own = reference, lane.reference
        try:
            yield lane
        finally:
            lane.reference = own
            lane.close()

    yield open_lane
    reference.close()


class Shared(Conformance):
    @pytest.fixture(scope="class")
    @classmethod
    def lane(cls, open_lane):
        with open_lane(cls.spec) as lane:
            yield lane


TOO_HARD = {
    "elimination": (2, 4),
    "mrv": (2,),
    "python-constraint": (2,),
    "python-constraint:model=textbook": (2, 4),
    "python-constraint:solver=optimized": (2, 3, 4),
}
NO_MODELS = ("no killer", "no kenken", "no futoshiki", "no adjacent", "no model")
DECLINES = {
    **dict.fromkeys(["dlx", "mrv", "mip", "sat", "sat:engine=cadical153"], NO_MODELS),
    "bitboard": (" problems", " boards with "),
    "python-constraint:solver=optimized": ("second solution",),
}

for spec in [*registry.names(), *WITH_OPTIONS]:
    known = {"too_hard": TOO_HARD.get(spec, ()), "declines": DECLINES.get(spec, ())}
    globals()[f"Test {spec}"] = type(spec, (Shared,), {"spec": spec, **known})
for spec in WITH_OPTIONS:
    globals()[f"Test {spec}"].pytestmark = [pytest.mark.slow]
globals()["Test minizinc"].pytestmark = [needs("minizinc"), pytest.mark.slow]


class TestAFunction(Shared):
    spec = f"{FAULTY}/sound.py:solve"
    too_hard = (2, 4)
    # It takes boxes to be square, and a function has no way to refuse a board.
    test_every_board = test_odd_puzzles_get_no_wrong_answer = None


def suite_for(spec, **more):
    return type("Suite", (Conformance,), {"spec": f"{FAULTY}/{spec}", **more})()


def test_a_refusal_is_no_pass(open_lane):
    suite = suite_for("sound.py:solve")
    with open_lane(suite.spec) as lane:
        with pytest.raises(pytest.skip.Exception, match="second solution"):
            suite.test_counts_solutions(lane, 2, 2)
        with pytest.raises(AssertionError, match="`declines` lacks that"):
            suite_for("sound.py:solve", declines=()).test_counts_solutions(lane, 2, 2)


def test_a_test_in_which_nothing_is_answered_is_no_pass(open_lane, tmp_path):
    (tmp_path / "picky.py").write_text(
        "from solvers import Solver\n"
        "class Picky(Solver):\n"
        "    def supports(self, board): return False"
    )
    skips = pytest.raises(pytest.skip.Exception, match="nothing was tested")
    with open_lane("picky.py:Picky") as lane, skips:
        Conformance().test_keeps_nothing_between_puzzles(lane)


def test_a_timeout_on_a_hard_case_is_no_pass(open_lane):
    suite = suite_for("adapters.py:hangs_on_sparse_puzzles", timeout=0.2)
    clashing, *_, hard = HARD_CASES
    with open_lane(suite.spec) as lane:
        with pytest.raises(AssertionError, match="past the limit"):
            suite.test_puzzles_that_have_broken_others(lane, clashing)
        with pytest.raises(pytest.xfail.Exception, match="no answer to check"):
            suite.test_puzzles_that_have_broken_others(lane, hard)
        suite.too_hard = ()
        with pytest.raises(AssertionError, match="past the limit"):
            suite.test_puzzles_that_have_broken_others(lane, hard)


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("remembers", "without solving it again"),
        ("never_resets_its_counter", "the puzzles that came before"),
        ("counts_at_random", None),
    ],
)
@pytest.mark.usefixtures("made_up_times")
def test_a_function_that_keeps_state_fails(open_lane, name, complaint):
    suite = suite_for(f"adapters.py:{name}")
    fails = (
        pytest.raises(AssertionError, match=complaint) if complaint else contextlib.nullcontext()
    )
    with open_lane(suite.spec) as lane, fails:
        suite.test_keeps_nothing_between_puzzles(lane)


def test_a_solver_that_takes_variants_is_held_to_them(open_lane):
    suite = suite_for("broken.py:sign_reversed", kinds=("killer", "futoshiki"))
    with open_lane(suite.spec) as lane:
        suite.test_variants(lane, "killer")
        with pytest.raises(AssertionError, match=r"sign \d|false none"):
            suite.test_variants(lane, "futoshiki")


def test_mip_finds_the_solution_that_presolve_loses(open_lane):
    with open_lane("mip") as lane:
        Conformance().count(lane, Puzzle.parse("...6......2....3..2...6.42..5..51..."), 4, 10)
