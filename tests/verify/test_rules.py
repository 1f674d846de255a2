"""The verifier, held against Python itself and against searches that share no code with it."""

import ast
from dataclasses import replace
from itertools import product
from random import Random
from unittest.mock import ANY

import pytest
from helpers import ROOT

from compare.puzzles.generating import variant_generator
from compare.puzzles.generating.random_models import random_model
from compare.verify import rules
from compare.verify.definitions import DEFINITIONS
from solvers import Board, Cage, Model, Puzzle, Variant


class Strict(list):
    def __getitem__(self, index):
        return super().__getitem__(index if index >= 0 else len(self))


class StrictIndexing(ast.NodeTransformer):
    def visit_Subscript(self, node):
        self.generic_visit(node)
        node.value = ast.Call(ast.Name("Strict", ast.Load()), [node.value], [])
        return node

    def visit_BinOp(self, node):
        self.generic_visit(node)
        is_power = isinstance(node.op, ast.Pow)
        return (
            ast.Call(ast.Name("power", ast.Load()), [node.left, node.right], [])
            if is_power
            else node
        )

    def visit_Constant(self, node):
        return ast.Name("ANY", ast.Load()) if node.value is ... else node


def python_solutions(model):
    """The tests' own models may be run, and Python is the definition."""
    syntax = ast.parse(" and ".join(f"({text})" for text in model.constraints), mode="eval")
    code = compile(ast.fix_missing_locations(StrictIndexing().visit(syntax)), "", "eval")
    functions = {
        **DEFINITIONS,
        "regular": lambda xs, rows, *more: DEFINITIONS["regular"](xs, frozenset(rows), *more),
        "power": lambda base, exponent: base**exponent if exponent >= 0 else 1 // 0,
        "ANY": ANY,
        "Strict": Strict,
        "count": list.count,
        "all_different": lambda *items: len(set(items)) == len(items),
    }
    for values in product(*model.variables.values()):
        try:
            if eval(code, functions, dict(zip(model.variables, values, strict=True))):
                yield values
        except (ZeroDivisionError, IndexError):
            pass


def test_a_model_means_what_it_means_in_python():
    rng, satisfiable = Random(0), 0
    for _ in range(600):
        model = random_model(rng)
        solutions = tuple(python_solutions(model))
        assert rules.brute_force(model) == solutions, model.key
        values = tuple(map(rng.choice, model.variables.values()))
        assert rules.is_solution(model, values) == (values in solutions), model.key
        satisfiable += bool(solutions)
    assert 300 < satisfiable < 590


@pytest.mark.parametrize(
    ("constraint", "solutions"),
    [
        ("a == 0 or 2 // a < 0", [-2, -1, 0]),
        ("not 2 // a == 1", [-2, -1, 1]),
        ("0 < a < 4 // a", [1]),
        ("a % -2 == -1", [-1, 1]),
        ("[5, 6][a] != 7", [0, 1]),
        ("(a > 0) + (a > 1) + True == 3", [2]),
        ("all_different([a, -a]) and all_different() and all_different(a)", [-2, -1, 1, 2]),
        (" a in [-(1), +2, True]  # in [0]", [-1, 1, 2]),
        ("(a, 1) not in [(-2,1),\n(0 , 1), (1, 2),]", [-1, 1, 2]),
        ("(a,) in [(1,)] or a in (2,) or a in []", [1, 2]),
        ("a in [(1), (2)] and max(a, 0) + min([a]) + sum(()) == 2", [1]),
        (" + ".join(["a"] * 1900) + " == 1900", [1]),
    ],
    ids=range(12),
)
def test_corners_of_the_notation(constraint, solutions):
    model = Model({"a": "-2..2"}, [constraint])
    assert [a for (a,) in rules.brute_force(model)] == solutions


@pytest.mark.parametrize(
    ("holds", "fails"),
    [
        ("all_different_except([0, 1, 0, 2], [0])", "all_different_except([0, 1, 1], [0])"),
        ("all_equal([]) and all_equal([2, 2])", "all_equal([2, 2, 1])"),
        ("n_values([3, 1, 3]) == 2 and n_values([]) == 0", "n_values([3, 3]) == 2"),
        ("cardinality([1, 1, 5], [1, 2], [2, 0])", "cardinality([1, 1, 2], [1, 2], [2, 0])"),
        ("[1, 9] < [2, 0] and [1] < [1, 0] and [] == []", "[1, 2] < [1, 2]"),
        ("[[1, 2], [3]][1][0] == 3", "[[1, 2], [3]][1][1] != 7"),
        ("(-2) ** 3 == -8 and 0 ** 0 == 1", "not 1 ** -1 == 5"),
        ("(1, 7) in [(1, ...), (2, 0)]", "(2, 7) in [(1, ...), (2, 0)]"),
        ("inverse([1, 2, 0], [2, 0, 1])", "inverse([1, 2, 0], [1, 2, 0])"),
        ("inverse([], [])", "inverse([0], [0, 0])"),
        ("circuit([2, 0, 1]) and circuit([0])", "circuit([1, 0, 3, 2]) or circuit([1, 0, 2])"),
        ("not circuit([1, -2])", "circuit([1, 2, 1])"),
        ("subcircuit([0, 1]) and subcircuit([2, 1, 0])", "subcircuit([1, 0, 3, 2])"),
        ("regular([1, 1], [(0, 1, 0), (0, 1, 5)], 0, [5])", "regular([], [(0, 1, 5)], 0, [5])"),
        ("no_overlap([0, 1, 3], [3, 0, 1])", "no_overlap([0, 2], [3, 1]) or no_overlap([0], [-1])"),
        (
            "no_overlap_2d([0, 1], [0, 2], [2, 2], [2, 2])",
            "no_overlap_2d([0, 1], [0, 1], [2, 2], [2, 2])",
        ),
        ("cumulative([0, 2, 1], [2, 2, 0], [2, 2, 9], 2)", "cumulative([0, 1], [2, 2], [2, 1], 2)"),
        ("cumulative([], [], [], 0)", "cumulative([0], [1], [-1], 5)"),
        ("bin_packing([1, 1], [2, 3], [0, 5])", "bin_packing([1, 2], [2, 0], [0, 2])"),
    ],
    ids=lambda text: text[:20],
)
def test_known_cases_of_the_globals(holds, fails):
    assert rules.is_solution(Model({"a": [0]}, [holds]), (0,))
    assert not rules.is_solution(Model({"a": [0]}, [fails]), (0,))


def test_a_models_fault_names_the_constraint_or_the_variable():
    model = Model({"a": [1, 3, 7], "b": "0..9", "c": [4]}, ["a != b", "a // b < c"])
    for values, cells, words in [
        ((3, 3, 4), (0, 1), "bad solution: constraint 1, a != b, is false with a=3 b=3"),
        ((3, 0, 4), (0, 1, 2), "constraint 2, a // b < c, divides by zero"),
        ((2, 1, 4), (0,), "a=2 is outside its domain"),
        ((1, 10**30, 4), (1,), "b=a huge number is outside its domain"),
        ((1, None, 4), (1,), "b has no value"),
        ((1, 2, 5), (2,), "changed given: the given 4 of c was changed"),
    ]:
        (fault,) = rules.faults(model, values)
        assert (fault.cells, words in str(fault)) == (cells, True), fault
        assert rules.are_solutions([(model, (1, 2, 4)), (model, values)]) == [True, False]
    partials = [(model, (1, None, 4)), (model, (1, 1, 4)), (model, (1, 2, None))]
    assert rules.are_solutions(partials, blanks_allowed=True) == [True, False, False]


@pytest.mark.parametrize("kind", variant_generator.KINDS)
def test_a_variant_has_just_the_solutions_that_a_search_finds(kind):
    rng, latin_squares = Random(0), variant_generator.solutions(Variant(4, rules=("latin",)), 999)
    for share in (0, 0.3, 1):
        variant, _ = variant_generator.proper(kind, 4, rng)
        cages = tuple(cage for cage in variant.cages if rng.random() < share)
        variant = replace(variant, givens=b"", cages=cages)
        expected = set(variant_generator.solutions(variant, 999))
        for problem in (variant.problem(), variant.model()):
            spell = bytes if isinstance(problem, Puzzle) else tuple
            verdicts = rules.are_solutions([(problem, spell(grid)) for grid in latin_squares])
            assert verdicts == [grid in expected for grid in latin_squares]
            for grid in [*rng.sample(latin_squares, 10), *list(expected)[:2]]:
                assert rules.is_solution(problem, spell(grid)) == (grid in expected)


def test_the_units_of_larger_boards_are_those_of_the_solvers():
    jigsaw = variant_generator.proper("jigsaw", 6, Random(0))[0].problem().board
    for board in (Board(3, 3, ("windoku", "diagonal")), Board(4, 4, ("windoku",)), jigsaw):
        puzzle = Puzzle(board, bytes(board.cells))
        units = {}
        for fault in rules.faults(puzzle, b"\1" * board.cells):
            units.setdefault(fault.rule, set()).update(fault.cells)
        assert units == {name: set(unit) for name, unit in board.named_units.items()}


def test_a_slip_in_the_model_shows_and_the_fault_names_the_cage_or_sign():
    grid = (1, 2, 3, 4, 2, 3, 4, 1, 3, 4, 1, 2, 4, 1, 2, 3)
    for more, rule, words in [
        ({"cages": (Cage((1, 4), 4),)}, "cage 1", "r1c2=2 r2c1=2 must all differ (cage 1)"),
        ({"cages": (Cage((0, 1), 3), Cage((2, 3), 6))}, "cage 2", "must add up to 6"),
        ({"cages": (Cage((2, 3), 1, "/"),)}, "cage 1", "must have the quotient 1"),
        ({"less": ((1, 0),)}, "sign 1", "r1c2=2 r1c1=1 must have the first less"),
        ({"adjacent": ()}, "no bar", "r1c1=1 r1c2=2 must not differ by 1"),
    ]:
        variant = Variant(4, rules=("latin",), **more)
        forgetful = variant.model()
        forgetful.trees = ()
        fault = rules.faults(forgetful, grid)[0]
        assert (fault.rule, words in fault.reason) == (rule, True), fault
        assert rules.are_solutions([(forgetful, grid)]) == [False]


@pytest.mark.parametrize("size", [25, 26, 55, 56, 100])
def test_large_latin_squares(size):
    model = Variant(size, rules=("latin",), cages=(Cage((0,), 1),)).model()
    square = [(row + column) % size + 1 for row in range(size) for column in range(size)]
    spoiled = [(*square[:-1], last) for last in (size, 0, None, 256 + square[-1], -1)]
    verdicts = rules.are_solutions([(model, grid) for grid in (tuple(square), *spoiled)])
    assert verdicts == [True] + [False] * 5


def test_the_verifier_uses_nothing_of_the_solvers_view():
    for name in (
        "__init__",
        "grid_rules",
        "model_rules",
        "definitions",
        "cp_sat_rules",
        "cp_sat_definitions",
    ):
        syntax = ast.parse((ROOT / f"compare/verify/{name}.py").read_text())
        used = {node.attr for node in ast.walk(syntax) if isinstance(node, ast.Attribute)}
        assert used.isdisjoint({"units", "named_units", "units_of", "peers", "neighbours"})
        imports = [node for node in ast.walk(syntax) if isinstance(node, ast.ImportFrom)]
        taken = {a.name for n in imports if n.module.startswith("solvers.") for a in n.names}
        assert taken <= {"Node", "Tree", "Value"}  # types, and no code
