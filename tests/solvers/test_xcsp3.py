"""Writing XCSP3, competition programs, the set `classics`, and the adapter for CPMpy."""

import contextlib
import importlib.util
import shlex
import sys
import threading
from pathlib import Path
from random import Random

import pandas as pd
import pytest
from helpers import EASY, EVERYTHING, SHARED, cli_here, needs, public_data
from test_xcsp3_reading import read, solutions

import compare
from compare.engine.reference import Reference
from compare.engine.settings import Settings
from compare.puzzles import classics, sets
from compare.puzzles.generating.random_models import random_model
from compare.verify import rules
from solvers import Model, Puzzle, Variant, problem_of
from solvers.contract import SolverFault, Unsupported
from solvers.interop.foreign.competition import Competitor
from solvers.interop.writers.xcsp3 import takes, to_xcsp3
from solvers.passes.decomposition import decomposed
from solvers.problems.constraints import GLOBALS
from solvers.problems.expression import checker, scope

INSTANCES = SHARED / "problems" / "xcsp3"
JARS = Path(importlib.util.find_spec("pycsp3").origin).with_name("solvers")
JAVA = "java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
ACE, CHOCO = (shlex.quote(str(next(JARS.glob(f"{name}/*.jar")))) for name in ("ace", "choco"))

# Negative quotients, a guarded division, an index out of range, a name that XCSP3 reserves, and a
# variable that no constraint has.
AWKWARD = Model(
    {"a": "-3..3", "b": [-2, 0, 3], "add": "-1..2", "idle": [1, 5]},
    ["b == 0 or a // b + a % b < 0", "[a, 1][add] or b"],
)


def counts(run):
    """Each solver's count for each problem, once all of them have finished."""
    rows = run.results.merge(run.puzzles[["set", "index", "id"]])
    assert set(rows["status"]) <= {"solved", "unsolvable"}, rows[["id", "solver", "detail"]]
    return {
        solver: dict(zip(mine["id"], mine["solutions"], strict=True))
        for solver, mine in rows.groupby("solver")
    }


def read_back(model):
    """The model that its XCSP3 gives, and the solutions of that, by backtracking."""
    again = read(to_xcsp3(model))
    plain = decomposed(again).model
    checks = [(set(scope(tree)), checker(tree)) for tree in plain.trees]
    found, unset = (
        [{}] * all(holds({}) for names, holds in checks if not names),
        dict(plain.variables),
    )
    while unset:  # first a variable that completes a constraint, which is what defines a new one
        last = [min(left) for names, _ in checks if len(left := names & unset.keys()) == 1]
        name = next(iter(last or unset))
        values = unset.pop(name)
        due = [holds for names, holds in checks if name in names and not names & unset.keys()]
        longer = (some | {name: value} for some in found for value in values)
        found = [some for some in longer if all(holds(some) for holds in due)]
    return again, sorted(tuple(some[name] for name in again.variables) for some in found)


def assert_same_when_read_back(model):
    again, found = read_back(model)
    own = len(model.variables)
    assert [values[:own] for values in found] == solutions(model), model.key
    if model.objective:
        assert again.objective.sense == model.objective.sense
        for values in found:
            assert rules.objective_value(again, values) == rules.objective_value(
                model, values[:own]
            )


def test_a_model_keeps_its_solutions_and_their_values_when_written_and_read_again():
    assert_same_when_read_back(AWKWARD)
    for seed in range(120 if EVERYTHING else 30):
        assert_same_when_read_back(random_model(Random(seed), objective=seed % 2))


@pytest.mark.parametrize("name", GLOBALS)
def test_each_global_keeps_its_solutions_when_written_and_read_again(name):
    for seed in range(15 if EVERYTHING else 5):
        assert_same_when_read_back(random_model(Random(seed), with_global=name))


# Each is kept whole. They have what ACE or Choco takes only if it is written with care.
CAREFUL = [
    "all_different_except([a, b, b + 1], [2, 0])",
    "all_equal([a, b - 1, c])",
    "n_values([a, b, a, c]) < 3",
    "cardinality([a, b, 2], [2, 0, 9], [c, c, 0])",
    "bin_packing([a, b, 1], [1, 0, 2], [c, d + 1])",
    "[a, b] < [b, c] and [c, 1] <= [d, d]",
    "[[a, b], [b, 2]][abs(c) % 2][d > 0] == c",
    "(2, a) in [(2, 2), (..., ...)] and (b, c) in [(0, ...), (..., 2)]",
    "inverse([a, b], [a, c])",
    "circuit([a, b, c])",
    "subcircuit([a, b, c])",
    "regular([a, b, d], [(0, -1, 1), (0, 2, 0), (1, 0, 0), (1, -1, 1)], 0, [0])",
    "no_overlap([a, b, 1], [3, abs(c), 0])",
    "no_overlap_2d([a, b], [c, 0], [3, abs(d)], [abs(d), 2])",
    "cumulative([a, b, c], [2, 0, abs(d)], [1, 5, 1], 1)",
    "0 <= a + b and 1 <= count([a, b, c], 0) <= 2 and 0 <= count([a, b, c], 1) <= 1",
]
CAREFUL = [Model(dict.fromkeys("abcd", "-1..2"), [text], text) for text in CAREFUL]


@pytest.mark.parametrize("model", CAREFUL, ids=range(len(CAREFUL)))
def test_a_global_is_still_one_when_written_and_read_again(model):
    assert solutions(model)
    assert not decomposed(model, takes).names
    again = read(to_xcsp3(model))
    assert {name.removeprefix("sub") for name in again.globals} >= {
        name.removeprefix("sub") for name in model.globals
    }
    assert_same_when_read_back(model)


def test_a_shared_table_is_written_once():
    table = "[(0, 1), (1, 2)]"
    text = to_xcsp3(
        Model(dict.fromkeys("abc", "0..2"), [f"(a, b) in {table}", f"(b, c) in {table}"])
    )
    assert text.count("(0,1)(1,2)") == 1
    assert "<args> b c </args>" in text


def test_global_constraints_are_written_as_such():
    written = {
        "all_different(a, b + 1, c)": "<allDifferent> a add(b,1) c </allDifferent>",
        "(a, b) not in [(1, 0), (0, 2)]": "<conflicts> (0,2)(1,0) </conflicts>",
        "a + 2 * b + 1 > c - a": "<coeffs> 2 2 -1 </coeffs> <condition> (gt,-1) </condition>",
        "c < count([a, b], 1)": "<values> 1 </values> <condition> (gt,c) </condition> </count>",
        "[a, b, c][d] == 2": "<index> d </index> <value> 2 </value> </element>",
        "0 <= count([a, b], 1) <= 1 and 1 <= count([a, b], 2) <= 2": "<occurs> 0..1 1..2 </occurs>",
        "max(a, b) == c": "<maximum> <list> a b </list> <condition> (eq,c) </condition>",
    }
    for constraint, text in written.items():
        model = Model(dict.fromkeys("abcd", "0..2"), [constraint])
        assert text in to_xcsp3(model)
        assert solutions(read(to_xcsp3(model))) == solutions(model)


def test_the_command_line_writes_a_sudoku_and_reads_it_back():
    Path("easy.txt").write_text(EASY)
    Path("easy.xml").write_text(
        cli_here("sets", "show", "--file", "easy.txt", "--format", "xcsp3").stdout
    )
    Path("other.xml").write_text(Path("easy.xml").read_text().replace("allDifferent", "stretch"))
    assert "other.xml, line 86: the constraint <stretch>" in " ".join(
        cli_here("run", "--file", "other.xml", code=2).stderr.split()
    )
    run = compare.run([], ["easy.txt", "other.xml", "easy.xml"], "cpsat", skip_bad=True, jobs=1)
    grid, model = run.results.sort_values("set")["answer"]
    assert [pair[-1] for pair in model.split()] == list(grid.replace("/", ""))


def v_line(names, values):
    return f"v <instantiation> <list> {names} </list> <values> {values} </values> </instantiation>"


def competitor(output, status=0):
    Path("program.py").write_text(f"print({output!r}); raise SystemExit({status})")
    return Competitor(f"{sys.executable} -S program.py {{file}}", ".")


def answer_of(program, limit=9):
    model = Model({"a": "0..1", "b": "0..1", "c": "0..1"}, ["a <= b"])
    return program.after_solve(model, program.solve(program.before_solve(model), limit))


ONE, TWO = v_line("a b c", "0 1 0"), v_line("c b a", "1x2 0")


@pytest.mark.parametrize(
    ("output", "found", "exhausted"),
    [
        ("c a remark\n\x1b[92ms UNSATISFIABLE\x1b[0m", [], True),
        ("s UNKNOWN", [], False),
        (v_line("a b c derived3", "0 1 0 7"), [(0, 1, 0)], False),
        (f"{ONE}\n{TWO}\ns SATISFIABLE\n{TWO}", [(0, 1, 0), (0, 1, 1)], True),
        (f"{ONE}\ns SATISFIABLE\nd INCOMPLETE EXPLORATION", [(0, 1, 0)], False),
        (ONE, [(0, 1, 0)], False),
        ("s SATISFIABLE\n" + ONE.replace(" ", "\nc wait\nv "), [(0, 1, 0)], True),
        ("s SATISFIABLE\n" + v_line("a b c", "0 0 *"), [(0, 0, 0), (0, 0, 1)], True),
        ("s SATISFIABLE\n" + v_line("a b", "1 1"), [(1, 1, 0), (1, 1, 1)], True),
    ],
)
def test_the_lines_of_a_competition_program_are_read(output, found, exhausted):
    answer = answer_of(competitor(output, status=10))
    assert (answer.solutions, answer.exhausted) == (found, exhausted)


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("Out of memory", "exited with status 0 without an s line; it said: Out of memory"),
        ("s SATISFIABLE", "it said s SATISFIABLE, and gave no solution"),
        (v_line("a b c", "0 1"), "2 values for 3 variables"),
        (v_line("a b z", "0 1 1"), "names z, which is not a variable"),
        (v_line("a b c", "0 1 red"), "'red' for a value"),
    ],
)
def test_a_program_that_gives_no_answer_is_explained(output, cause):
    with pytest.raises(SolverFault, match=cause):
        answer_of(competitor(output))


def test_a_program_that_dies_has_not_counted_and_one_may_decline():
    output = f"{ONE}\ns SATISFIABLE"
    with pytest.raises(SolverFault, match="status 1 before it had listed all"):
        answer_of(competitor(output, status=1))
    assert answer_of(competitor(output, status=1), limit=1).solutions == [(0, 1, 0)]
    with pytest.raises(Unsupported):
        answer_of(competitor("s UNSUPPORTED", status=1))


def test_a_program_that_stops_at_one_solution_is_not_taken_to_have_counted():
    program = competitor("s SATISFIABLE\n" + v_line("a b", "1 2"))
    program.rehearse(Puzzle.parse(EASY))
    assert not program.counts


@pytest.mark.slow
@needs("java")
def test_ace_and_choco_count_what_we_write():
    programs = {
        "ace": f"xcsp3:{JAVA} -jar {ACE} {{file}} -s={{limit}} -xe",
        "choco": f"xcsp3:{JAVA} -jar {CHOCO} {{file}} -a",
    }
    problems = [AWKWARD, classics.pigeonhole(3)]
    run = compare.run(solvers=programs, puzzles=problems, solutions=500, timeout=60, jobs=1)
    rows = run.results.sort_values(["solver", "index"])
    assert list(rows["status"]) == ["solved", "unsolvable"] * 2, rows["detail"]
    assert list(rows["solutions"]) == [len(solutions(AWKWARD)), 0] * 2


@pytest.mark.slow
@needs("java")
@pytest.mark.parametrize(
    "jar",
    [f"{ACE} {{file}} -s={{limit}} -xe -g_noa=false", f"{CHOCO} {{file}} -a"],
    ids=["ace", "choco"],
)
def test_a_program_counts_every_global_as_brute_force_does(jar):
    program = {"jar": f"xcsp3:{JAVA} -jar {jar}"}
    run = compare.run(solvers=program, puzzles=CAREFUL, solutions=500, timeout=60, jobs=1)
    assert counts(run) == {"jar": {model.id: len(solutions(model)) for model in CAREFUL}}
    assert not run.results["caveats"].fillna("").str.contains("decomposed").any()


@pytest.mark.slow
@needs("java")
def test_ace_proves_the_optimum_that_brute_force_finds():
    goals = ["2 * a - b + 7", "max(a, b + 1, c)", "n_values([a, b, c])", "a * b"]
    domains = dict.fromkeys("abc", "0..3")
    models = [Model(domains, ["a + b + c == 5"], maximize=goal) for goal in goals]
    run = compare.run(
        solvers=f"xcsp3:{JAVA} -jar {ACE} {{file}}", puzzles=models, timeout=60, jobs=1
    )
    rows = run.results.sort_values("index")
    assert set(rows["status"]) == {"solved"}, rows["detail"]
    best = [max(rules.objective_value(m, values) for values in solutions(m)) for m in models]
    assert list(rows["objective"]) == best


def test_a_problem_past_32_bits_is_not_given_to_a_program():
    with pytest.raises(Unsupported, match="2,500,000,000, past its 32-bit integers"):
        competitor("").before_solve(Model({"a": [0, 50_000]}, ["a * a > 1"]))


def test_the_file_of_classics_is_what_its_generator_writes():
    lines = list(classics.lines())
    assert sets.named("classics").path.read_text() == "".join(lines)
    assert sets.named("classics").puzzles == len(lines)


# From the On-Line Encyclopedia of Integer Sequences, where there is a number.
PUBLISHED = {
    **{"queens-4": 2, "queens-6": 4, "queens-8": 92, "queens-10": 724},  # A000170
    **{"pigeonhole-3": 0, "pigeonhole-5": 0},
    "magic-square-3": 8,  # A006052, times the square's 8 symmetries
    **{"langford-3": 2, "langford-4": 2, "langford-5": 0, "langford-6": 0},  # A014552, times 2
    **{"langford-7": 52, "langford-8": 300},
    # The queen graph has such a colouring if n has no factor 2 or 3, and else not below n = 12.
    **{"colouring-4": 0, "colouring-5": 2, "colouring-6": 0, "colouring-7": 4},
    **{"all-interval-4": 4, "all-interval-6": 24, "all-interval-8": 40},  # A006967
    **{"send-more": 1, "zebra": 1},
}


def test_classics_have_their_published_counts():
    problems = compare.load_puzzles("classics").set_index("id")["problem"]
    models = [problem_of(problems[name]) for name in PUBLISHED]
    # It verifies each solution. A run would also spend seconds on a second solver's counts.
    with contextlib.closing(Reference(Settings(timeout=60), threading.Event())) as reference:
        searches = reference.search("cpsat", models, 1000)
    assert all(search.all_of_them for search in searches)
    assert {n: len(s.solutions) for n, s in zip(PUBLISHED, searches, strict=True)} == PUBLISHED


@pytest.mark.slow
@public_data
def test_public_instances_have_their_published_counts():
    # Quick ones that between them have every kind of constraint in the collection.
    names = [
        *("Agatha", "Allergy", "Areas-Areas-3-3-3", "CryptoPuzzle-carry-SEND-MORE-MONEY"),
        *("DiamondFree-8", "Domino-200-200", "LabeledDice", "NumberPartitioning-8", "Purdey"),
        *("QuasiGroup-base-v4-5", "Sat-clause-Sat_flat30-16", "TrafficLights", "Zebra"),
    ]
    published = pd.read_csv(INSTANCES / "COUNTS.tsv", sep="\t", index_col="file")["solutions"]
    files = [INSTANCES / f"{name}.xml.lzma" for name in names]
    run = compare.run([], files, "cpsat", solutions=2000, timeout=60, jobs=1)
    assert counts(run) == {"cpsat": {name: published[f"{name}.xml.lzma"] for name in names}}


@pytest.mark.slow
def test_cpmpy_counts_over_the_declared_variables_with_each_back_end():
    models = [AWKWARD, *(random_model(Random(seed)) for seed in range(20))]
    grids = [Puzzle.parse(EASY), Variant.from_json({"size": 3, "rules": ["latin"]}).problem()]
    backends = "cpmpy:backend={ortools,choco,pumpkin}"
    run = compare.run(solvers=backends, puzzles=models + grids, solutions=500, timeout=60, jobs=1)
    assert set(run.results["status"]) <= {"solved", "unsolvable"}
    expected = [*(len(solutions(model)) for model in models), 1, 12]
    assert list(run.results.sort_values(["solver", "index"])["solutions"]) == expected * 3


def test_what_fuzzing_found_in_cpmpy_makes_no_answer_wrong():
    true_item = "((not (-3, c) not in [(-2, -3), (-3, -1)]) == -3) or (c + d + 3) // [d, c, c][d]"
    models = [
        Model({"c": [6], "d": [-2]}, [f"not ({true_item})"]),
        Model({"a": [0], "d": [2]}, ["a not in [3, 0, -2]", "not d in [2, -2]"]),
        Model(dict.fromkeys("ab", "0..4"), ["2 * a + 3 * b == 12"]),  # PySAT needs an encoder
    ]
    backends = "cpmpy:backend={ortools,pumpkin,pysat}"
    run = compare.run(solvers=backends, puzzles=models, jobs=1)
    assert run.results.sort_values(["index", "solver"])["status"].tolist() == [
        *["unsolvable"] * 3,
        *["unsolvable", "error", "unsolvable"],
        *["solved"] * 3,
    ]


def test_cpmpy_names_a_back_end_that_is_unknown_or_missing():
    with pytest.raises(compare.BadInput, match=r"no back end 'chocco'.*choco"):
        compare.run(solvers="cpmpy:backend=chocco", puzzles=[EASY], jobs=1)
    with pytest.raises(compare.CannotRun, match=r"back end hexaly cannot be used.*nstall"):
        compare.run(solvers="cpmpy:backend=hexaly", puzzles=[EASY], jobs=1)
