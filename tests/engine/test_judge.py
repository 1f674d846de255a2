"""The judge, on made-up replies, with the real reference solvers behind it."""

import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers import EASY, EVIL, write_puzzles

import compare
from compare.engine import registry
from compare.engine.facts import SolverInfo
from compare.engine.judge import Judge
from compare.engine.kinship import lineage_of
from compare.engine.plan import Job
from compare.engine.reference import Reference
from compare.engine.settings import Settings
from compare.engine.specs import parse_spec
from compare.puzzles.generating import generator
from compare.readers.entry import Entry
from compare.verify import rules
from solvers import Board, Cage, Model, Puzzle, Variant
from solvers.worker.wire import Reply

NINE, FOUR = Puzzle.parse(EVIL), Puzzle.parse("1234" + "." * 12)
(SOLUTION,), TWELVE = generator.solutions(NINE, 2), generator.solutions(FOUR, 20)
# Its first cell has no candidate, though no givens clash.
SIXTEEN = Puzzle(Board.of_size(16), bytes([0, *range(2, 17), 1]).ljust(256, b"\0"))
KILLER = Variant(4, FOUR.givens, cages=(Cage((4, 8), 7),)).problem()
KILLERS = [tuple(grid) for grid in TWELVE if grid[4] + grid[8] == 7]
# Too large for brute force.
PAIRS = Model({"a": "0..999", "b": "0..999", "c": "0..1"}, ["a + b == 1", "c < 1"])
NEVER = Model(PAIRS.variables, ["a + b == 1", "a == b"])
MINE = "mine.py:solve"


class Watched(Reference):
    """Notes whom it asks. Those in `slow` get no time."""

    def ask(self, name, problems, limit, timeout):
        self.asked.append(name)
        self.timeouts.append(timeout)
        if name in self.slow:
            return [Reply("timeout", timeout, timeout, note="past the limit")] * len(problems)
        return super().ask(name, problems, limit, timeout)


@pytest.fixture(scope="module")
def shared_reference():
    yield (reference := Watched(Settings(), threading.Event()))
    reference.close()


@pytest.fixture
def reference(shared_reference):
    shared_reference.asked, shared_reference.timeouts, shared_reference.slow = [], [], []
    shared_reference.calls_on_mac = False
    return shared_reference


@pytest.fixture
def judge(reference):
    def judge(problem, replies, limit=2, solution=None):
        """The row of the first of some replies, by spec."""
        specs = [parse_spec(text) for text in replies]
        solvers = {spec.label: SimpleNamespace(spec=spec, facts=None) for spec in specs}
        by_label = dict(zip(solvers, replies.values(), strict=True))
        job = Job(Entry(problem, solution=solution), 1, list(solvers), by_label)
        return Judge(limit, reference, solvers).rows([job])[0]

    return judge


def only(*solutions):
    return Reply("", 1e-3, 1e-3, solutions=solutions, exhausted=True)


def some(*solutions):
    return only(*solutions)._replace(exhausted=False)


def stuck(partial):
    return some()._replace(partial=partial)


def put(puzzle, cell, digit):
    return puzzle.with_given(cell, digit).givens


WRONG_DIGIT = next(digit for digit in NINE.candidates()[0] if digit != SOLUTION[0])
CLASH = Puzzle.parse("11" + "." * 14)
EMPTY = Puzzle.parse("1" + "." * 80)
OPEN_KILLER = rules.givens(KILLER)
CASES = [
    (NINE, only(SOLUTION), "solved", ""),
    (NINE, only(), "wrong", "false none: bitboard has "),
    (NINE, some(SOLUTION, SOLUTION), "wrong", "false count: only 1 of its 2 differ"),
    (NINE, some(SOLUTION, SOLUTION[::-1]), "wrong", "changed given: the given"),
    (NINE, some(SOLUTION), "stuck", "it stopped after 1 solution"),
    (NINE, some(), "stuck", "it gave up"),
    (NINE, stuck(NINE.givens), "stuck", ""),
    (NINE, stuck(put(NINE, 0, SOLUTION[0])), "stuck", ""),
    (NINE, stuck(put(NINE, 0, WRONG_DIGIT)), "wrong", "unsound deduction: r1c1 need not be"),
    (NINE, stuck(put(NINE, 0, 4)), "wrong", "bad grid: r1c1 and r1c2 are both 4 in row 1"),
    (FOUR, only(TWELVE[0]), "wrong", "false count: more than 1, dlx has 1234"),
    (CLASH, only(), "unsolvable", ""),
    (CLASH, some(b"\1" * 16), "wrong", "clash ignored: r1c1 and r1c2"),
    (CLASH, stuck(put(CLASH, 2, 3)), "stuck", ""),
    (CLASH, stuck(put(CLASH, 0, 0)), "wrong", "changed given"),
    (KILLER, only(), "wrong", "false none: cpsat has 1234"),
    (KILLER, some(*KILLERS[:2]), "solved", ""),
    (KILLER, some(*map(tuple, TWELVE)), "wrong", "bad grid: r2c1="),
    (KILLER, stuck(OPEN_KILLER), "stuck", ""),
    (KILLER, stuck((*OPEN_KILLER[:12], 2, None, None, None)), "stuck", ""),
    (KILLER, stuck((*OPEN_KILLER[:4], 3, *OPEN_KILLER[5:])), "wrong", "unsound deduction: r2c1"),
    (PAIRS, only((0, 1, 0)), "wrong", "false count: more than 1, cpsat has a=1 b=0 c=0"),
    (PAIRS, some((0, 1, 0), (1, 1, 0)), "wrong", "bad solution: constraint 1, a + b == 1"),
    (PAIRS, stuck((None, None, 0)), "stuck", ""),
    (PAIRS, stuck((1, None, None)), "wrong", "unsound deduction: a need not be 1"),
    (PAIRS, stuck((None, None, 5)), "wrong", "bad solution: c=5 is outside its domain"),
    (NEVER, only(), "unsolvable", ""),
    (NEVER, stuck((7, None, None)), "stuck", ""),
    (Model({"a": "0..3"}, ["a > 2"]), only(), "wrong", "false none: brute force has a=3"),
]


@pytest.mark.parametrize(("problem", "reply", "status", "detail"), CASES, ids=range(len(CASES)))
def test_verdicts(judge, problem, reply, status, detail):
    row = judge(problem, {MINE: reply})
    assert (row.status, row.detail[: len(detail) or None]) == (status, detail)
    assert (row.fault is not None) == (status == "wrong")
    if row.fault:
        assert str(row.fault) == row.detail
        assert (row.fault.witness is not None) == (" has " in row.detail)
        assert not row.fault.witness or rules.is_solution(problem, row.fault.witness)


def test_a_lucky_guess_that_holds_of_the_first_solutions_is_still_unsound(judge, reference):
    first, second = reference.search("bitboard", [EMPTY], 2)[0].solutions
    cell = next(cell for cell in range(1, 81) if first[cell] == second[cell])
    row = judge(EMPTY, {MINE: stuck(put(EMPTY, cell, first[cell]))})
    assert (row.fault.kind, row.fault.cells) == ("unsound deduction", (cell,))


@pytest.mark.parametrize(
    "claimant", ["cpsat", "other=cpsat:workers=2", "cpsat@9.12.4544", "cpmpy:backend=ortools"]
)
def test_no_solver_confirms_its_own_claim(judge, reference, claimant):
    deduced = stuck(put(SIXTEEN, 255, 1))
    replies = {claimant: only(), "tuples": deduced, "twin=cpsat:model=alldiff": only()}
    assert judge(SIXTEEN, replies).fault is None
    assert "dlx" in reference.asked
    reference.slow = ["dlx"]
    row = judge(SIXTEEN, replies)
    assert (row.status, row.detail) == ("unsolvable", "unconfirmed (dlx: timeout, past the limit)")
    assert row.fault.kind == "unconfirmed"


def test_a_wrapper_is_not_confirmed_by_the_solver_that_it_wraps():
    Path("inner.py").write_text("def later():\n    from solvers.bitboard import Bitboard\n")
    Path("outer.py").write_text("import inner\ndef solve(rows): return None\n")
    run = compare.run(files=write_puzzles(EASY), solvers="outer.py:solve")
    assert run.results["detail"][0].startswith("false none: dlx has")


def lineage(text, engine=""):
    return lineage_of(parse_spec(text), SolverInfo("", "", True, True, 0, engine=engine))


def test_an_engine_is_known_whatever_it_is_reached_through():
    choco, jar = lineage("cpmpy:backend=choco", "choco"), "xcsp3:java -jar {}.jar {{file}}"
    assert not choco.confirms(lineage(jar.format("lib/choco-parsers-4.10")))
    assert choco.confirms(lineage(jar.format("choco/ACE-2.6")))
    assert not choco.confirms(lineage(MINE, "choco"))
    assert choco.confirms(lineage("cpsat", "ortools"))
    for name in registry.names():
        assert not lineage(name).confirms(lineage(name))


def test_a_rival_confirms_a_count_and_spares_the_reference(judge, reference):
    replies = {"cpsat": only(*KILLERS), "elimination": only(*KILLERS[::-1])}
    assert judge(KILLER, replies, limit=99).fault is None
    assert judge(KILLER, {"smt": only(*KILLERS[1:])} | replies, limit=99).status == "wrong"
    assert not reference.asked


@pytest.mark.parametrize(
    "rival",
    [
        {MINE: only(*KILLERS)},
        {"tuples": only(*KILLERS)},
        {"smt": only(*KILLERS[1:])},
        {"smt": only(KILLERS[1], *KILLERS[1:])},
        {"smt": some(*KILLERS)},
    ],
    ids=["unknown code", "kin", "fewer", "one twice", "no claim"],
)
def test_other_rivals_confirm_nothing(judge, reference, rival):
    reference.slow = ["cpsat"]
    row = judge(KILLER, {"elimination": only(*KILLERS)} | rival, limit=99)
    assert (row.status, row.fault.kind) == ("solved", "unconfirmed")


def test_solvers_that_share_a_rewriting_are_checked_by_one_that_does_not(judge, reference):
    agreeing = {"cpsat": only(), "smt": only(), "cpmpy": only()}
    solvable = Model(PAIRS.variables | {"a": "-999..999"}, ["a // 2 == -1", "b == c"])
    assert judge(solvable, agreeing).detail.startswith("false none: elimination has")
    reference.slow = ["elimination", "mac"]  # then they are the best that there is
    assert judge(Model(solvable.variables, ["a // 2 == 1000"]), agreeing).fault is None
    reference.asked.clear()
    assert judge(NEVER, agreeing).fault is None  # which nobody rewrites
    assert not reference.asked


def test_the_reference_does_not_repeat_a_rivals_timeout(judge, reference):
    late = Reply("timeout", 10, 10, note="past the limit of 10 s")
    reference.slow = ["elimination", "mac"]
    row = judge(NEVER, {"cpsat": only(), "smt": late, "python-constraint": late})
    assert row.fault.kind == "unconfirmed"
    assert (reference.asked, reference.timeouts) == (["elimination", "mac"], [2, 2])


def test_mac_is_asked_only_once_a_reference_that_needs_no_compiling_has_failed(judge, reference):
    assert judge(NEVER, {"cpsat": only()}).fault is None
    assert "mac" not in reference.asked
    reference.slow, reference.asked = ["smt", "python-constraint"], []
    assert judge(NEVER, {"cpsat": only()}).fault is None
    assert judge(PAIRS, {"cpsat": only()}).detail.startswith("false none: mac has")
    assert reference.asked[1:] == ["mac", "mac"]


def test_a_solution_in_the_source_refutes_without_the_reference(judge, reference):
    row = judge(NINE, {MINE: only()}, solution=SOLUTION)
    assert row.detail.startswith("false none: the puzzle's source has")
    assert not reference.asked
