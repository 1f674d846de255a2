"""The search and the verdict of a tuning, on made-up times, and the parts that they are made of."""

import math
import sys
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from helpers import EASY, MEDIUM, ROOT
from ortools.sat.python import cp_model
from random_cp_models import random_model

import compare
from compare.engine.specs import parse_spec
from compare.puzzles.choice import Selection
from compare.puzzles.selection import select
from compare.readers.cp_sat.reordering import reordered
from compare.readers.entry import Entry
from compare.runs.tuning import Aim, HeldOut, Split, Stage, TuningState
from compare.tuning.conclusion import Advice, conclude, open_claims
from compare.tuning.holdout import CONFIRMING_SEED, SeededCase, hold_out
from compare.tuning.ledger import GIVEN, Ledger, TrialResult
from compare.tuning.space import parse_space, space_of, spec_with
from compare.verify.claims import BoundClaim
from compare.verify.status import Status
from solvers import Model, Puzzle
from solvers.cpsat import CpSat
from solvers.cpsat import space as cp_sat_space
from solvers.cpsat.parameters import as_python

sys.path.append(str(ROOT / "benchmarks"))
from tune_simulation import GOOD, RISKY, MadeUpRunner, World

A, B = ("a", "1"), ("b", "1")


def tuned(world, seeds):
    runners = [MadeUpRunner(world, seed) for seed in seeds]
    return [(runner, runner.tune()) for runner in runners]


def test_options_that_do_nothing_take_the_lead_but_are_not_advised():
    searches = tuned(World(budget=200), range(10))
    assert any(runner.state.leaders for runner, _ in searches)
    assert [conclusion.advised for _, conclusion in searches] == [GIVEN] * 10


def test_a_twofold_gain_is_found_within_the_budget_and_the_held_out_cases_stay_unseen():
    for runner, conclusion in tuned(World(gain=2, budget=200), range(3)):
        assert GOOD in conclusion.advised
        assert conclusion.gain.low < 2.2 and conclusion.gain.high > 1.8
        assert runner.clock <= 200
        results = [each for case in runner.ledger.by_case.values() for each in case]
        searched = {each.instance.case for each in results if each.instance.is_for_search}
        assert searched.isdisjoint(pair.instance.case for pair in conclusion.pairs)
        on_held_out = {each.configuration for each in results if each.instance.is_held_out}
        assert on_held_out == {GIVEN, conclusion.winner}
        assert any(each.is_cut_off for each in results)


def test_a_value_that_is_fast_and_sometimes_wrong_is_rejected():
    for runner, conclusion in tuned(World(gain=2, wrong_share=0.1, budget=200), range(3)):
        assert RISKY not in conclusion.advised
        assert runner.ledger.rejections and all(RISKY in each for each in runner.ledger.rejections)


def proof(configuration, case, value=5, seconds=1.0, seed=1, **more):
    instance, claim = SeededCase(case, seed), BoundClaim(value, value)
    result = TrialResult(configuration, instance, Status.SOLVED, seconds, value=value, claim=claim)
    return result._replace(**more)


def test_a_proof_is_refuted_by_a_later_solution_and_its_changes_become_suspects():
    ledger = Ledger(10)
    ledger.add(proof((A, B), 0, value=6))
    assert ledger.is_eligible((A,))
    ledger.add(proof(GIVEN, 0, value=5))
    assert not (ledger.is_eligible((A,)) or ledger.is_eligible((B,)) or ledger.given_is_wrong)
    ledger.add(proof((A,), 0, value=6))
    assert ledger.is_eligible((B,)) and not ledger.is_eligible((A,))
    ledger.add(proof((B,), 0, value=4))
    assert ledger.given_is_wrong


def test_a_cut_off_is_no_fault_and_a_crash_is_one_only_where_the_given_spec_has_none():
    ledger = Ledger(10)
    crash = {"status": Status.ERROR, "claim": None, "value": math.inf}
    ledger.add(proof(GIVEN, 0, **crash))
    ledger.add(proof((A,), 0, **crash))
    ledger.add(proof((B,), 1, **crash))
    ledger.add(proof(GIVEN, 1))
    ledger.add(proof((A,), 1, **crash | {"status": Status.TIMEOUT, "is_cut_off": True}))
    assert list(ledger.rejections) == [(B,)]
    assert [ledger.cost((A,), SeededCase(case, 1), Aim.TIME) for case in (0, 1)] == [10, 2]


def test_the_primal_integral_is_taken_against_the_best_of_all_trials():
    ledger = Ledger(10)
    ledger.add(proof(GIVEN, 0, 100, status=Status.FEASIBLE, claim=None, curve=[(1, 200), (3, 100)]))
    assert ledger.cost(GIVEN, SeededCase(0, 1), Aim.INTEGRAL) == 1 + 2 * 0.5
    ledger.add(proof((A,), 0, 50))
    assert ledger.cost(GIVEN, SeededCase(0, 1), Aim.INTEGRAL) == 1 + 2 * 0.75 + 7 * 0.5


def judged(times, kind=HeldOut.PROBLEMS, problem_of_case=None, last=None):
    """The ledger and conclusion if the given spec takes 1 s on each case, and the winner these."""
    cases = list(range(len(times)))
    split = Split(kind, [0], cases, problem_of_case or cases)
    state = TuningState(100, {}, [], split, Aim.TIME, Stage.DONE, winner=dict([A]))
    ledger = Ledger(10)
    for case, seconds in enumerate(times):
        ledger.add(proof(GIVEN, case, seed=2))
        more = last if last and case == cases[-1] else {}
        ledger.add(proof((A,), case, seconds=seconds, seed=2, **more))
    return conclude(state, ledger)


def test_the_verdict_on_held_out_pairs():
    clear = judged([0.25, 0.5, 0.25, 0.5, 0.25, 0.5, 0.25, 0.5, 1.5])
    assert (clear.advice, [pairs[0].instance.case for pairs in clear.worse]) == (Advice.CHANGE, [8])
    # Student's t with 4 degrees of freedom is 2.776, and these logarithms have a deviation of 1.
    gain = judged([math.exp(-x) for x in (0, 0, 1, 2, 2)]).gain
    assert math.log(gain.high / gain.value) == pytest.approx(2.776 / 5**0.5, rel=1e-3)
    assert judged([0.2, 3, 0.5, 2, 0.3]).advice is Advice.NOT_CLEAR
    assert judged([0.98] * 9).advice is Advice.NOT_CLEAR
    assert judged([0.1] * 4).advice is Advice.TOO_FEW_PAIRS
    assert judged([0.1] * 8, problem_of_case=[0, 1] * 4).advice is Advice.TOO_FEW_PAIRS
    assert judged([0.1] * 30, last={"status": Status.STUCK}).advice is Advice.LOSES_ANSWERS
    assert judged([0.1] * 30, last={"value": 6}).advice is Advice.WINNER_REJECTED
    assert judged([1.2] + [0.1] * 9, HeldOut.ORDERS).advice is Advice.ONLY_WHEN_SHUFFLED


def test_proofs_that_the_given_spec_lacks_are_the_first_to_be_confirmed():
    ledger = Ledger(10)
    ledger.add(proof(GIVEN, 0))
    for case in (0, 1, 2):
        ledger.add(proof((A,), case, is_unconfirmed=True))
    ledger.add(proof((A,), 2, seed=CONFIRMING_SEED))
    assert open_claims(ledger, (A,)) == ([1], [0], [])


def test_a_proof_that_was_confirmed_for_the_winner_is_confirmed_for_the_given_spec_too():
    ledger = Ledger(10)
    for case in (0, 1):
        ledger.add(proof(GIVEN, case, is_unconfirmed=True))
    ledger.add(proof((A,), 0, seed=CONFIRMING_SEED))
    assert open_claims(ledger, GIVEN) == ([], [1], [])


def model(number):
    return Model({"x": f"0..{number + 1}"}, [])


def test_shuffles_copies_and_formulations_of_a_problem_stay_on_one_side():
    entries = [Entry(model(n), "a", n, id=str(n), formulation="one") for n in range(12)]
    entries += [Entry(model(n + 100), "b", n, id=str(n), formulation="two") for n in range(12)]
    entries += [Entry(model(n), "copies", 50 - n, id=str(n)) for n in range(12)]
    entries += [Entry(model(n + 200), "copies", 50 - n, 1, id=str(n)) for n in range(12)]
    kept, split = hold_out(entries, seed=0)
    search, held_out = ({kept[case].id for case in side} for side in (split.search, split.held_out))
    assert (split.kind, len(search), len(held_out), len(kept)) == (HeldOut.PROBLEMS, 6, 6, 48)
    assert search.isdisjoint(held_out)


def test_with_few_problems_only_orders_or_seeds_are_held_out():
    grids = [Entry(Puzzle.parse(text), "a", n) for n, text in enumerate([EASY, MEDIUM])]
    kept, split = hold_out(grids * 6, seed=0)
    assert split.kind is HeldOut.ORDERS and len({entry.puzzle.key for entry in kept}) == 26
    assert [kept[case].shuffle for case in set(split.search) & set(split.held_out)] == [0, 0]
    assert hold_out([Entry(model(1))], seed=0)[1] == Split(HeldOut.SEEDS, [0], [0], [0])


def entries_of(*models):
    return select(Selection(puzzles=list(models)), print)[1]


def test_a_reordered_cp_sat_model_has_the_same_solutions():
    agreed = set()
    for seed in range(150):
        rng = Random(seed)
        stated = random_model(rng)[0]
        if stated.validate():
            continue
        for place, variable in enumerate(stated.proto.variables):
            variable.name = f"v{place}"
        original = entries_of(stated)[0].puzzle
        copy = reordered(original, rng)
        assert copy.names != original.names
        for _ in range(20):
            values = {each.name: rng.choice(list(each.domain)) for each in original.proto.variables}
            verdicts = {
                each.fault_in(tuple(map(values.get, each.names))) is None
                for each in (original, copy)
            }
            assert len(verdicts) == 1
            agreed |= verdicts
    assert agreed == {True, False}


def test_a_reordered_variable_keeps_the_line_that_declares_it():
    lines = [f"model.new_int_var(0, 9, 'line{number}')" for number in range(3, 9)]
    start = ["from ortools.sat.python import cp_model", "model = cp_model.CpModel()"]
    Path("model.py").write_text("\n".join([*start, *lines, "model.new_bool_var('last')"]))
    _, (entry,) = select(Selection(models=["model.py"]), print)
    copy = reordered(entry.puzzle, Random(1))
    assert copy.names != entry.puzzle.names
    for place, name in enumerate(copy.names):
        source = copy.domain_lines.of(place)
        assert (f"line{source.line}" if source else "last") == name


def test_reading_a_space():
    space = parse_space("order={static, mrv},depth=1..3, rate=0.001..10.0,size=0..1000")
    assert (space["order"], space["depth"]) == (["static", "mrv"], ["1", "2", "3"])
    assert [space["rate"][place] for place in (0, 32, -1)] == ["0.001", "0.1", "10.0"]
    assert [space["size"][place] for place in (0, 32, -1)] == ["0", "500", "1000"]
    spec = parse_spec("mine.py:solve@env:depth=2,fast=true")
    assert space_of(spec, "depth=1..3", []).values == {"depth": ["1", "3"]}
    assert spec_with(spec, {"depth": "3"}) == "mine.py:solve@env:depth=3,fast=true"


@pytest.mark.parametrize(
    ("solver", "text", "message"),
    [
        ("mac", "", "cannot read"),
        ("mac", "order={a,b", "cannot read"),
        ("mac", "order=3", "neither a list"),
        ("mac", "depth=9..1", "must rise"),
        ("mac", "a={1},a={2}", "twice"),
        ("mac", "a={1,}", "empty value"),
        ("mac", "order={race}", "does not have already"),
        ("cpsat", "random_seed=1..9", "lucky seed"),
        ("dlx", None, "no space of its own"),
        ("cmd:./solver", "a={1}", "a program has no options"),
    ],
)
def test_a_bad_space_is_refused(solver, text, message):
    with pytest.raises(compare.BadInput, match=message):
        space_of(parse_spec(solver), text, [])


def test_the_space_of_cp_sat_starts_from_the_script_and_the_spec():
    stated = cp_model.CpModel()
    stated.new_bool_var("x")
    (entry,) = entries_of(stated)
    plain = space_of(parse_spec("cpsat"), None, [entry]).values
    assert plain["linearization_level"] == ["0", "2"] and "optimize_with_core" not in plain
    about = entry.puzzle.about | {"parameters": {"cut_level": "cut_level: 0"}}
    scripted = replace(entry, puzzle=type(entry.puzzle)(entry.puzzle.files, "", about))
    values = space_of(parse_spec("cpsat:linearization_level=0"), None, [scripted]).values
    assert (values["cut_level"], values["linearization_level"]) == (["1"], ["1", "2"])


def test_cp_sat_takes_each_value_of_its_space_and_the_lines_to_paste_set_the_same():
    table = cp_sat_space.FOR_ANY_MODEL | cp_sat_space.FOR_OBJECTIVES
    for parameters in cp_sat_space.FOR_CONSTRAINTS.values():
        table |= parameters
    for name, values in table.items():
        for value in values:
            solver = cp_model.CpSolver()
            default = getattr(solver.parameters, name)
            exec("\n".join(as_python({name: value})), {"solver": solver})
            pasted = getattr(solver.parameters, name)
            assert pasted == CpSat(**{name: value}).parameters[name]
            assert (pasted == default) == (value == values[0])
    for guess in cp_sat_space.FIRST_GUESSES.values():
        assert all(value in table[name] for name, value in guess.items())
    assert as_python({"workers": "4", "search_branching": "1", "cp_model_presolve": "0"}) == [
        "solver.parameters.num_workers = 4",
        "solver.parameters.num_search_workers = 0  # CP-SAT refuses to have both.",
        "solver.parameters.search_branching = solver.parameters.FIXED_SEARCH",
        "solver.parameters.cp_model_presolve = False",
    ]


def test_the_lines_to_paste_work_in_a_script_that_sets_its_workers_by_the_old_name():
    solver = cp_model.CpSolver()
    solver.parameters.num_search_workers = 8
    exec("\n".join(as_python({"linearization_level": "0"})), {"solver": solver})
    assert solver.solve(cp_model.CpModel()) == cp_model.OPTIMAL
