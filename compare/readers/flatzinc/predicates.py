"""What each FlatZinc predicate means, as a tree.

A predicate's signature has a letter for each argument. `v` is a variable or an integer, `b` a
Boolean, `c` a constant, `s` a constant set of integers, and `m` a constant set or a set variable. A
capital letter stands for an array of that type.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import product as pairs
from typing import Any

from compare.readers.flatzinc import sets
from solvers.problems.building import (
    all_of,
    any_of,
    call,
    choice,
    count,
    element,
    negation,
    negative,
    product,
    relation,
    total,
)
from solvers.problems.expression import Node, Tree

Trees = Sequence[Tree]
# A predicate is its signature, and the function that builds its tree.
Predicate = tuple[str, Callable[..., Tree]]

SIGNS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}


def weighted(terms: Iterable[tuple[int, Tree]]) -> Tree:
    """The sum of some terms, each times its weight."""
    return total(negative(x) if weight == -1 else product(weight, x) for weight, x in terms)


def reified(condition: Tree, truth: Tree) -> Tree:
    """The constraint that `truth` is 1 exactly when the condition holds."""
    if isinstance(truth, int):
        return condition if truth else negation(condition)
    return relation(truth, "==", condition)


def _compared(op: str, left: Tree, right: Tree) -> Tree:
    return relation(left, op, right)


def _linear(op: str, weights: Sequence[int], xs: Trees, right: Tree) -> Tree:
    if len(weights) != len(xs):
        raise ValueError(f"it has {len(weights)} coefficients for {len(xs)} variables")
    terms = list(zip(weights, xs, strict=True))
    if sorted(weights) == [-1, 1]:  # Solvers handle x < y + c better than x - y < c.
        (_, y), (_, x) = sorted(terms, key=lambda term: term[0])
        return relation(x, op, total([y, right]))
    return relation(weighted(terms), op, right)


def _is(result: Tree, op: str, *args: Tree) -> Tree:
    return relation(result, "==", Node(op, args))


def _from(first: int, xs: Trees) -> list[Tree]:
    """Shift positions that count from `first`, since ours count from 0."""
    return [total([x, -first]) for x in xs]


def _element(index: Tree, items: Trees, result: Tree) -> Tree:
    return relation(result, "==", element(items, total([index, -1]))) if items else 0


def _power(base: Tree, exponent: Tree, result: Tree) -> Tree:
    """The constraint that `result` is a power. For a negative exponent, MiniZinc defines the power
    as `1 div pow(base, -exponent)`.
    """
    if isinstance(exponent, int) and exponent >= 0:
        return _is(result, "power", base, exponent)
    power = Node("power", (base, Node("abs", (exponent,))))
    inverse = product(Node("//", (1, Node("abs", (base,)))), power)
    return relation(result, "==", choice(relation(exponent, "<", 0), inverse, power))


def _table(xs: Trees, cells: Sequence[int]) -> Tree:
    if not xs or len(cells) % len(xs):
        raise ValueError(f"its {len(cells)} values do not make rows of {len(xs)}")
    return Node("in", tuple(xs), frozenset(zip(*[iter(cells)] * len(xs), strict=True)))


def _regular(xs: Trees, states: int, symbols: int, cells: Sequence[int], *ends: Any) -> Tree:
    if not 0 < states <= states * symbols == len(cells):
        raise ValueError(f"it has {len(cells)} moves for {states} states and {symbols} symbols")
    start, finals = ends
    every = range(1, states + 1)
    moves = zip(pairs(every, range(1, symbols + 1)), cells, strict=True)
    rows = frozenset((*move, target) for move, target in moves if target)
    return call("regular", xs, rows, start, [state for state in every if state in finals])


def _cardinality(xs: Trees, values: Sequence[int], counts: Trees) -> Tree:
    """The tree for a global cardinality constraint. MiniZinc also requires that the counts add up
    to at most the number of variables, which matters only if a value is listed twice.
    """
    fits = 1 if len(set(values)) == len(values) else relation(total(counts), "<=", len(xs))
    return all_of([call("cardinality", xs, values, counts), fits])


def _half_reified(condition: Tree, truth: Tree) -> Tree:
    return _clause([condition], [truth])


def _clause(true: Trees, false: Trees) -> Tree:
    return any_of([*true, *map(negation, false)])


# These predicates are true or false for all arguments, so each also has a reified form (_reif) and
# a half-reified form (_imp).
RELATIONS: dict[str, Predicate] = {
    **{
        f"{kind}_{name}": (signature, partial(meaning, op))
        for name, op in SIGNS.items()
        for kind, signature, meaning in (
            ("int", "vv", _compared),
            ("bool", "bb", _compared),
            ("int_lin", "CVv", _linear),
            ("bool_lin", "CBv", _linear),
        )
    },
    "set_in": ("vm", sets.contains),
    "set_eq": ("mm", partial(sets.memberwise, "==")),
    "set_ne": ("mm", sets.differ),
    "set_subset": ("mm", partial(sets.memberwise, "<=")),
    "set_superset": ("mm", partial(sets.memberwise, ">=")),
    "set_lt": ("mm", partial(sets.ordered, "lex_less")),
    "set_le": ("mm", partial(sets.ordered, "lex_less_equal")),
    "bool_clause": ("BB", _clause),
    "compare_clause": ("BB", _clause),  # see library/redefinitions-2.0.mzn
    "bool_not": ("bb", lambda a, b: reified(negation(a), b)),
    "bool_xor": ("bb", partial(_compared, "!=")),
    "bool_and": ("bb", lambda *both: all_of(both)),
    "bool_or": ("bb", lambda *both: any_of(both)),
    "array_bool_and": ("B", all_of),
    "array_bool_or": ("B", any_of),
    "array_bool_xor": ("B", lambda xs: _is(1, "%", total(xs), 2)),
}
# These are reified when they have one more argument, although their names do not end in _reif.
CONNECTIVES = ("bool_xor", "bool_and", "bool_or", "array_bool_and", "array_bool_or")

PREDICATES: dict[str, Predicate] = RELATIONS | {
    "bool2int": ("bv", partial(_compared, "==")),
    "int_abs": ("vv", lambda a, result: _is(result, "abs", a)),
    "int_plus": ("vvv", lambda a, b, result: _is(result, "sum", a, b)),
    "int_times": ("vvv", lambda a, b, result: _is(result, "*", a, b)),
    "int_min": ("vvv", lambda a, b, result: _is(result, "min", a, b)),
    "int_max": ("vvv", lambda a, b, result: _is(result, "max", a, b)),
    # `Lowering.constrain` replaces the trees of int_div and int_mod, to round towards zero.
    "int_div": ("vvv", lambda a, b, result: _is(result, "//", a, b)),
    "int_mod": ("vvv", lambda a, b, result: _is(result, "%", a, b)),
    "int_pow": ("vvv", _power),
    "int_pow_fixed": ("vcv", _power),
    "array_int_minimum": ("vV", lambda result, xs: _is(result, "min", *xs)),
    "array_int_maximum": ("vV", lambda result, xs: _is(result, "max", *xs)),
    "array_int_element": ("vCv", _element),
    "array_bool_element": ("vBb", _element),
    "array_var_int_element": ("vVv", _element),
    "array_var_bool_element": ("vBb", _element),
    "set_card": ("mv", sets.cardinality),
    "set_union": ("mmm", partial(sets.combined, lambda a, b: any_of([a, b]))),
    "set_intersect": ("mmm", partial(sets.combined, lambda a, b: all_of([a, b]))),
    "set_diff": ("mmm", partial(sets.combined, lambda a, b: all_of([a, negation(b)]))),
    "set_symdiff": ("mmm", partial(sets.combined, partial(_compared, "!="))),
    "array_set_element": ("vSm", sets.chosen),
    "array_var_set_element": ("vMm", sets.chosen),
    # The globals that `library/` keeps whole.
    "fzn_all_different_int": ("V", lambda xs: Node("all_different", tuple(xs))),
    "fzn_all_equal_int": ("V", partial(call, "all_equal")),
    "fzn_count_eq": ("Vvv", lambda xs, value, result: relation(result, "==", count(xs, value))),
    "fzn_cumulative": ("VVVv", partial(call, "cumulative")),
    "fzn_disjunctive": ("VV", partial(call, "no_overlap")),
    "fzn_global_cardinality": ("VCV", _cardinality),
    "fzn_lex_less_int": ("VV", partial(call, "lex_less")),
    "fzn_lex_lesseq_int": ("VV", partial(call, "lex_less_equal")),
    "fzn_nvalue": ("vV", lambda result, xs: relation(result, "==", call("n_values", xs))),
    "compare_all_different_except": ("VC", partial(call, "all_different_except")),
    "compare_bin_packing": ("cVCV", lambda n, xs, *rest: call("bin_packing", _from(n, xs), *rest)),
    "compare_circuit": ("cV", lambda first, xs: call("circuit", _from(first, xs))),
    "compare_inverse": ("cVcV", lambda m, xs, n, ys: call("inverse", _from(m, xs), _from(n, ys))),
    "compare_no_overlap_2d": ("VVVV", partial(call, "no_overlap_2d")),
    "compare_regular": ("VccCcs", _regular),
    "compare_subcircuit": ("cV", lambda first, xs: call("subcircuit", _from(first, xs))),
    "compare_table": ("VC", _table),
}


# Before MiniZinc 2.3, a global that a solver kept whole had no `fzn_` in its name.
OLD_NAMES = {
    "all_different_int": "fzn_all_different_int",
    "all_equal_int": "fzn_all_equal_int",
    "count": "fzn_count_eq",
    "count_eq": "fzn_count_eq",
    "cumulative": "fzn_cumulative",
    "lex_less_int": "fzn_lex_less_int",
    "lex_lesseq_int": "fzn_lex_lesseq_int",
    "nvalue": "fzn_nvalue",
    "regular": "compare_regular",
    "table_int": "compare_table",
}


def look_up(name: str, arguments: int) -> Predicate:
    """The predicate of this name, which may be the reified or half-reified form of a relation."""
    name = OLD_NAMES.get(name, name)
    base, _, ending = name.rpartition("_")
    if name in CONNECTIVES and arguments > len(RELATIONS[name][0]):
        base, ending = name, "reif"
    if base in RELATIONS and ending in ("reif", "imp"):
        signature, meaning = RELATIONS[base]
        tied = reified if ending == "reif" else _half_reified
        return f"{signature}b", lambda *args: tied(meaning(*args[:-1]), args[-1])
    if name not in PREDICATES:
        raise ValueError("compare does not know this predicate")
    return PREDICATES[name]
