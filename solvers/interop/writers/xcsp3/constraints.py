"""Writes each portable constraint in the form of XCSP3 that solvers propagate best."""

from collections.abc import Sequence
from itertools import chain, islice

from solvers.interop.writers.xcsp3.document import RELATIONS, Xcsp3Document, are_constant, xml
from solvers.passes.sums import difference, linear_form
from solvers.problems.building import any_of, choice, count, negation, relation, total
from solvers.problems.constraints import GLOBALS
from solvers.problems.constraints.base import Trees
from solvers.problems.expression import Node, Rows, Tree, scope, unpacked

MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
FUNCTIONS = {"min": "minimum", "max": "maximum", "n_values": "nValues"}  # XCSP3's names for these
FEW = 3  # solvers propagate an expression well enough if it has up to this many variables


def takes(constraint: Node) -> bool:
    """Whether XCSP3 has this global constraint, in a form that its solvers take.

    Choco has no `pow`, so a power is decomposed.
    """
    op = constraint.op
    match op, list(map(unpacked, constraint.args)):
        case "cardinality", [_, values, _]:
            return are_constant(values) and len(set(values)) == len(values)
        case "bin_packing", [_, sizes, _]:  # The solver ACE needs at least three items.
            return are_constant(sizes) and len(sizes) > 2 and min(sizes) >= 0
    return op in ("n_values", "matrix_element") or hasattr(ConstraintWriter, op)


class ConstraintWriter(Xcsp3Document):
    """A document that can state any constraint. Each global has a method named after it."""

    def state_all(self, trees: Sequence[Node]) -> None:
        """State a model's constraints.

        Two consecutive constraints may say `low <= count(xs, value) <= high`. All such pairs on the
        same list `xs` are written together, as a single `cardinality`.
        """
        intervals: dict[Trees, dict[Tree, str]] = {}
        place = 0
        while place < len(trees):
            match trees[place : place + 2]:
                case [
                    Node("<=", (int(low), Node("count", (int(value), *items)) as found)),
                    Node("<=", (same, int(high))),
                ] if (
                    same == found
                    and 0 <= low <= high
                    and value not in intervals.setdefault(tuple(items), {})
                ):
                    intervals[tuple(items)][value] = f"{low}..{high}"
                    place += 2
                case _:
                    self.state(trees[place])
                    place += 1
        for xs, occurs in intervals.items():
            parts = {"values": self.listed(occurs), "occurs": " ".join(occurs.values())}
            self.add("cardinality", list=self.listed(self.variables(xs)), **parts)

    def state(self, tree: Tree) -> None:
        match tree:
            case 0:  # XCSP3 has no constant for false, so we state a comparison that cannot hold.
                self.state(Node(">", (self.new_variable(range(2)), 1)))
            case int():
                pass
            case Node(op, args) if op in GLOBALS:
                getattr(self, op)(*map(unpacked, args))
            case Node("all_different", items) if not any(isinstance(x, int) for x in items):
                self.add("allDifferent", self.listed(items))
            case Node("all_different", items):
                self.add("allDifferent", self.listed(self.variables(items)))
            case Node("in", items, rows) if self.suits_table(items):
                self.short_table(items, rows)
            case Node("not", (Node("in", items, rows),)) if self.suits_table(items):
                self.short_table(items, rows, "conflicts")
            # A table of forbidden rows with wildcards has this form.
            case Node("not", (Node("or", cases),)):
                for case in cases:
                    self.state(negation(case))
            case Node("==", (Node("if", (test, a, b)), x) | (x, Node("if", (test, a, b)))) if (
                # ACE fails if a variable is repeated here.
                isinstance(x, str) and len({a, b, x}) < 3
            ):
                for unless, value in ((negation(test), a), (test, b)):
                    self.state(1 if value == x else any_of([unless, relation(value, "==", x)]))
            case Node(op, (left, right)) if op in RELATIONS and (
                self.function(left, op, right)
                or self.function(right, MIRRORED[op], left)
                or self.linear(tree)
            ):
                pass
            case _:
                self.add("intension", self.expression(tree))

    def suits_table(self, items: Trees) -> bool:
        """Whether a test of membership is better written as a table than as an expression."""
        return len(items) > 1 or isinstance(items[0], str) or len(scope(items[0])) > FEW

    def suits_count(self, items: Trees, value: int, op: str, limit: Tree) -> bool:
        """Whether ACE takes this comparison as a `count`. ACE fails if the domains decide it."""
        domains = [domain for domain in map(self.domain, items) if value in domain]
        least = sum(len(domain) == 1 for domain in domains)
        most = len(domains)
        if least == most:
            return False
        if not isinstance(limit, int):
            return True
        if op in ("<", "!="):
            least += 1
        if op in (">", "!="):
            most -= 1
        return least <= limit <= most

    def function(self, left: Tree, op: str, right: Tree) -> bool:
        """Write a comparison if XCSP3 has a constraint for its left side, and say if it did."""
        if not isinstance(left, Node):
            return False
        match left.op, list(map(unpacked, left.args)):
            case "n_values", _ if isinstance(right, int) and (op, right) != (">", 1):
                # ACE can compare `nValues` with any variable, but not with every constant. Of the
                # comparisons with a constant, only `> 1` is written as `nValues`.
                return False
            case "n_values", [items]:
                tag, parts = "nValues", {"list": self.variables(items)}
            # ACE has no `!=` for a minimum or a maximum, so the value gets a variable.
            case "min" | "max", _ if op == "!=":
                self.state(Node(op, (self.variable(left), right)))
                return True
            case "min" | "max", items if len(scope(left)) == len(items) or len(items) > FEW:
                tag, parts = FUNCTIONS[left.op], {"list": self.variables(items)}
            case "count", [int(value), *items] if self.suits_count(items, value, op, right):
                tag, parts = "count", {"list": self.variables(items), "values": [value]}
            case "count", [value, *items]:
                self.state(relation(total(relation(x, "==", value) for x in items), op, right))
                return True
            case "element", [index, *items] if op == "==":
                return self.element([items], [index], right)
            case "matrix_element", [rows, *indexes] if op == "==":
                # Choco misses values that are above all the items' lower bounds, so each row gets
                # an extra item: its greatest value.
                if not are_constant(chain(*rows)):
                    rows = [[*row, max(self.bounds(x)[1] for x in row)] for row in rows]
                return self.element(rows, indexes, right)
            case _:
                return False
        limit = self.expression(self.atom(right, parts["list"]))
        listed = {name: self.listed(part) for name, part in parts.items()}
        self.add(tag, **listed, condition=f"({RELATIONS[op]},{limit})")
        return True

    def element(self, rows: Sequence[Trees], indexes: Trees, value: Tree) -> bool:
        """Write that the item of a list, or of a matrix, at these indexes has a value."""
        items = self.numbers([*chain(*rows)])
        indexes = self.variables(indexes, items)
        if len(indexes) == 1:
            parts = {"list": self.listed(items)}
        else:
            width = len(rows[0])
            matrix = [items[start : start + width] for start in range(0, len(items), width)]
            parts = {"matrix": self.tuples(matrix)}
        value = self.atom(value, [*items, *indexes])
        self.add("element", **parts, index=self.listed(indexes), value=self.expression(value))
        return True

    def linear(self, comparison: Node) -> bool:
        """Write a comparison as a `sum` if that is the better form. Returns whether it did."""
        terms, constant = difference(comparison)
        is_long = len(terms) > FEW or (len(terms) == FEW and len(scope(comparison)) >= FEW)
        # If an inequality of two terms is written as an expression, ACE wrongly assumes that 0 <= a
        # + b. So it is written as a `sum` if a term can be negative.
        is_order = len(terms) == 2 and comparison.op not in ("==", "!=")
        if not (is_long or (is_order and min(self.bounds(term)[0] for term in terms) < 0)):
            return False
        condition = f"({RELATIONS[comparison.op]},{-constant})"
        weights = self.listed(terms.values())
        self.add("sum", list=self.listed(terms), coeffs=weights, condition=condition)
        return True

    def objective(self, sense: str, tree: Tree) -> str:
        if isinstance(tree, Node) and tree.op in FUNCTIONS:
            items = unpacked(tree.args[0]) if tree.op == "n_values" else tree.args
            return xml(f'{sense} type="{FUNCTIONS[tree.op]}"', self.listed(self.variables(items)))
        terms, constant = linear_form((1, tree))
        # An XCSP3 objective cannot have a constant term, so the constant becomes a variable.
        if constant or not terms:
            terms[self.new_variable([constant])] = 1
        if list(terms.values()) == [1]:
            return xml(sense, self.listed(map(self.variable, terms)))
        weights = self.listed(terms.values())
        return xml(f'{sense} type="sum"', list=self.listed(terms), coeffs=weights)

    def all_different_except(self, xs: Trees, values: Sequence[int]) -> None:
        """Write the constraint. It is left out if every possible value is excepted.

        In that case it always holds, and ACE would fail on it.
        """
        if any(value not in values for x in xs for value in self.domain(x)):
            excepted = self.listed(sorted(set(values)))
            self.add("allDifferent", list=self.listed(self.variables(xs)), except_=excepted)

    def all_equal(self, xs: Trees) -> None:
        self.add("allEqual", self.listed(self.variables(xs)))

    def cardinality(self, xs: Trees, values: Trees, counts: Trees) -> None:
        """Write `cardinality`, with a separate `count` for each value that cannot occur.

        ACE takes only values that some item can have, and whose count can be above 0.
        """
        possible = {}
        for value, times in zip(values, counts, strict=True):
            if any(value in self.domain(x) for x in xs) and self.bounds(times)[1] > 0:
                possible[value] = times
            else:
                self.state(relation(count(xs, value), "==", times))
        if not possible:
            return
        xs = self.variables(xs)
        values = list(possible)
        occurs = self.listed(self.numbers(list(possible.values()), xs))
        self.add("cardinality", list=self.listed(xs), values=self.listed(values), occurs=occurs)

    def bin_packing(self, bins: Trees, sizes: Trees, loads: Trees) -> None:
        bins = self.over(range(len(loads)), bins)
        parts = {"list": bins, "sizes": sizes, "loads": self.variables(loads, bins)}
        self.add("binPacking", **{name: self.listed(part) for name, part in parts.items()})

    def lex_less(self, xs: Trees, ys: Trees, order: str = "lt") -> None:
        self.add("lex", self.two_lists(xs, ys), operator=order)

    def lex_less_equal(self, xs: Trees, ys: Trees) -> None:
        self.lex_less(xs, ys, "le")

    def two_lists(self, xs: Trees, ys: Trees) -> str:
        xs = self.variables(xs)
        return " ".join(xml("list", self.listed(zs)) for zs in (xs, self.variables(ys, xs)))

    def inverse(self, xs: Trees, ys: Trees) -> None:
        xs, ys = (self.over(range(len(xs)), zs) for zs in (xs, ys))
        self.add("channel", self.two_lists(xs, ys))

    def circuit(self, successors: Trees) -> None:
        """Write `circuit`, and forbid self-loops, by which XCSP3 lets a node stay out of it."""
        nodes = self.tour(successors)
        for i, node in enumerate(nodes):
            if i in self.domain(node):
                self.state(Node("!=", (node, i)))
        self.add("circuit", self.listed(nodes))

    def subcircuit(self, successors: Trees) -> None:
        """Write `subcircuit` with XCSP3's `circuit`, which does not let every node stay out.

        Our `subcircuit` does allow every node to stay out. So two nodes are added, which form a
        circuit exactly if the others form none.
        """
        nodes = self.tour(successors)
        if all(i in self.domain(node) for i, node in enumerate(nodes)):
            nodes += [self.new_variable(range(len(nodes), len(nodes) + 2)) for _ in range(2)]
            # ACE and Choco would otherwise accept having no circuit at all.
            self.state(any_of(relation(node, "!=", i) for i, node in enumerate(nodes)))
        self.add("circuit", self.listed(nodes))

    def tour(self, successors: Trees) -> list[Tree]:
        """A variable for each successor, whose domain holds only the numbers of nodes."""
        nodes = range(len(successors))
        fitting = {x for x in successors if all(end in nodes for end in self.bounds(x))}
        return self.variables(
            [x if x in fitting else self.new_variable(nodes, x) for x in successors]
        )

    def short_table(self, xs: Trees, rows: Rows, tag: str = "supports") -> None:
        """Write a table. If the domains already decide it, state true or false in its place.

        ACE fails on a table with no possible row. It also misreads a `*` in a table in which only
        that column's variable is not fixed.
        """
        domains = list(map(self.domain, xs))
        free = [column for column, domain in enumerate(domains) if len(domain) > 1]
        possible = (row for row in rows if all(map(_fits, row, domains)))
        some = list(islice(possible, None if len(free) < 2 else 1))
        if not some or any(all(row[column] is None for column in free) for row in some):
            always_matches = bool(some)
            holds = always_matches if tag == "supports" else not always_matches
            self.state(int(holds))
        else:
            self.share(self.table(rows, tag), self.variables(xs))

    def regular(self, xs: Trees, rows: Rows, start: int, finals: Sequence[int]) -> None:
        """Write `regular` in a form that both ACE and Choco take.

        ACE needs all the items to have the same domain, and Choco needs values of at least 0.
        """

        def named(state: int) -> str:
            return f"q{state}".replace("-", "_")

        shift = max(0, *(-value for _, value, _ in rows))
        if shift or len({self.domain(x) for x in xs}) > 1 or self.bounds(xs[0])[0] < 0:
            alphabet = sorted({value + shift for _, value, _ in rows})
            xs = self.over(alphabet, [total([x, shift]) for x in xs])
        moves = "".join(f"({named(a)},{v + shift},{named(b)})" for a, v, b in sorted(rows))
        ends = {"start": named(start), "final": " ".join(map(named, dict.fromkeys(finals)))}
        self.share(xml("regular", list="%...", transitions=moves, **ends), self.variables(xs))

    def no_overlap(self, starts: Trees, lengths: Trees) -> None:
        parts = self.boxes([starts], [lengths])
        self.add("noOverlap", origins=self.listed(parts[0]), lengths=self.listed(parts[1]))

    def no_overlap_2d(self, xs: Trees, ys: Trees, widths: Trees, heights: Trees) -> None:
        parts = self.boxes([xs, ys], [widths, heights])
        origins, lengths = (zip(part[: len(xs)], part[len(xs) :], strict=True) for part in parts)
        self.add("noOverlap", origins=self.tuples(origins), lengths=self.tuples(lengths))

    def boxes(self, starts: list[Trees], lengths: list[Trees]) -> tuple[Trees, Trees]:
        """Return the boxes' starts and their lengths for `noOverlap`, each listed axis by axis.

        A box with a length of 0 should overlap nothing, but ACE keeps it out of the other boxes. So
        whenever a length is 0, it is replaced by 1, and the box is moved to a place of its own
        beyond all the others.
        """
        step = max(1, *(self.bounds(length)[1] for length in lengths[0]))
        beyond = step + max(self.bounds(start)[1] for start in starts[0])
        zero = {n: relation(n, "==", 0) if 0 in self.domain(n) else 0 for n in chain(*lengths)}
        moved = [
            choice(any_of(zero[axis[i]] for axis in lengths), beyond + i * step, start)
            for i, start in enumerate(starts[0])
        ]
        origins = self.variables(chain(moved, *starts[1:]))
        return origins, self.numbers([choice(zero[n], 1, n) for n in chain(*lengths)], origins)

    def cumulative(self, starts: Trees, lengths: Trees, demands: Trees, capacity: Tree) -> None:
        """Write `cumulative` in a form that ACE takes.

        ACE needs starts that are not negative, so all tasks may be delayed by one amount. It also
        needs two tasks whose length and demand are not a constant 0, so if there are fewer, the
        sizes are written as variables.
        """
        delay = max(0, *(-self.bounds(start)[0] for start in starts))
        parts = {"origins": self.variables([total([start, delay]) for start in starts])}
        real = sum(0 not in task for task in zip(lengths, demands, strict=True))
        stated = self.numbers if real > 1 else self.variables
        for name, sizes in (("lengths", lengths), ("heights", demands)):
            parts[name] = stated(sizes, chain(*parts.values()))
        limit = self.expression(self.atom(capacity, chain(*parts.values())))
        listed = {name: self.listed(part) for name, part in parts.items()}
        self.add("cumulative", **listed, condition=f"(le,{limit})")


def _fits(cell: int | None, domain: Sequence[int]) -> bool:
    return cell is None or cell in domain
