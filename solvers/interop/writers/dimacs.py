"""Writes the constraints that were read from a DIMACS file in that format again."""

from collections.abc import Sequence

from solvers.problems.expression import Node, Tree


def to_dimacs(trees: Sequence[Tree], is_graph: bool, renumbers: bool = False) -> list[str]:
    """The lines of a DIMACS file with these clauses or, for a graph, these edges.

    If `renumbers` is set, the variables are numbered again from 1, without gaps.
    """
    rows = list(map(_numbers, trees))
    used = sorted({abs(number) for row in rows for number in row})
    if renumbers:
        new = {old: number for number, old in enumerate(used, 1)}
        rows = [[new[each] if each > 0 else -new[-each] for each in row] for row in rows]
        used = list(new.values())
    size = max(used, default=1)
    if is_graph:
        return [f"p edge {size} {len(rows)}", *(f"e {one} {other}" for one, other in rows)]
    return [f"p cnf {size} {len(rows)}", *(" ".join(map(str, [*row, 0])) for row in rows)]


def _numbers(tree: Tree) -> list[int]:
    """The literals of a clause, or the ends of an edge. A variable is a letter and its number."""
    if isinstance(tree, str):
        return [int(tree[1:])]
    if not isinstance(tree, Node):  # the empty clause
        return []
    sign = -1 if tree.op == "not" else 1
    return [sign * number for arg in tree.args for number in _numbers(arg)]
