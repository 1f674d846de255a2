"""From FlatZinc's items to a model."""

import re
from collections.abc import Collection, Mapping
from itertools import count, product
from math import prod
from typing import Any

from compare.puzzles.readers.flatzinc import predicates
from compare.puzzles.readers.flatzinc.inlining import inlined, is_wide, substituted
from compare.puzzles.readers.flatzinc.parsing import Call, Constraint, Declaration, Goal, Parser
from compare.puzzles.readers.streams import Unreadable
from solvers import Model
from solvers.problems.building import between, member, relation, truncated
from solvers.problems.checking import MAX_VALUE
from solvers.problems.declarations import MAX_DOMAIN, Domain
from solvers.problems.expression import Node, Tree
from solvers.problems.showing import identifiers

INTRODUCED = "X_INTRODUCED_"  # it also names an array's items so, until `show` renames them
UNBOUNDED = range(-MAX_VALUE, MAX_VALUE + 1)
WANTED = {"v": "integer", "b": "Boolean", "c": "constant", "s": "set of integers"}
TRUTH = {0: "false", 1: "true"}

Words = Mapping[int, str]  # for the values that are not shown as numbers


class Lowering:
    """Reads one FlatZinc text. Until `model` renames them, variables have the file's names.

    If `naming` has `named` the variables of an answer, the annotations that do so are ignored.
    """

    def __init__(self, text: str, named: Collection[str] = ()) -> None:
        self.named = named
        self.meanings: dict[str, Any] = {}  # of every declared name
        self.domains: dict[str, Domain] = {}
        self.lines: dict[str, int] = {}
        self.own: dict[str, str] = {}  # the variables of the user's model, each as written there
        self.shown: dict[str, Words] = {}  # those of them that have their names for good
        self.trees: list[Tree] = []
        self.definitions: dict[str, int] = {}
        self.goal: Goal | None = None
        self.parser = Parser(text)
        for item in self.parser.items():
            name = item.call.name if isinstance(item, Constraint) else item[0]
            try:
                if self.goal:
                    raise ValueError("it comes after the solve item, which must be the last")
                if isinstance(item, Declaration):
                    self.declare(item)
                elif isinstance(item, Constraint):
                    self.constrain(item)
                else:
                    objective = self.checked(self.resolved(item.objective or 0), "v")
                    self.goal = item._replace(objective=objective)
            except ValueError as error:
                raise Unreadable(f"{name:.60}: {error}", self.parser.line) from None
        if not self.goal:
            raise Unreadable("it has no solve item, so it may be cut short", self.parser.line)

    def declare(self, item: Declaration) -> None:
        name, is_variable, length, kind, annotations, value = item
        if name in self.meanings:
            raise ValueError("it is declared twice")
        if is_variable and kind in ("float", "set") and length != 0:
            array = re.search(rf"(\w+) ?:: ?output_array.*\b{name}\b", self.parser.text)
            cause = f"it is a {kind} variable, and compare has only integers and Booleans"
            raise Unreadable(f"{array[1] if array else name:.60}: {cause}", self.parser.line)
        if value is None and not (is_variable and length is None):
            raise ValueError("it needs a value")
        domain = {"bool": range(2), "int": UNBOUNDED}.get(kind, kind)
        self.meanings[name] = value = name if value is None else self.resolved(value)
        if not is_variable:
            return
        if item.value is None:
            self.add_variable(name, domain)
            is_introduced = name.startswith(INTRODUCED) or "var_is_introduced" in annotations
            if not is_introduced and name not in self.named:
                self.own[name] = name
        items = self.checked([value] if length is None else value, "B" if kind == "bool" else "V")
        if length not in (None, len(items)):
            raise ValueError(f"it has {len(items)} items, and not {length}")
        if item.value is not None and kind not in ("int", "bool"):
            self.trees += [self.inside(each, domain) for each in items]
        if self.named:
            return
        words = TRUTH if kind == "bool" else {}
        if "output_var" in annotations and length is None:
            self.show(name, value, words)
        if "output_array" in annotations:
            match self.resolved(annotations["output_array"]):
                case [[*axes]] if all(isinstance(axis, range | frozenset) for axis in axes):
                    sizes = [a.stop - a.start if isinstance(a, range) else len(a) for a in axes]
                case _:
                    sizes = [-1]
            if prod(max(0, size) for size in sizes) != len(items):
                raise ValueError("its output_array does not fit its items")
            for indexes, each in zip(product(*axes) if items else (), items, strict=True):
                self.show(f"{name}[{','.join(map(str, indexes))}]", each, words)

    def add_variable(self, name: str, values: Any) -> None:
        if not values:
            self.trees.append(0)
        domain = values if isinstance(values, range) else sorted(values)
        self.domains[name], self.lines[name] = domain or [0], self.parser.line
        if domain and not isinstance(domain, range) and domain[-1] - domain[0] < len(domain):
            self.domains[name] = range(domain[0], domain[-1] + 1)

    def inside(self, item: Tree, values: Any) -> Tree:
        if not isinstance(values, range):
            return member(item, values)
        low, high = self.ends(item)
        fits = values.start <= low and high < values.stop
        return 1 if fits else between(values.start, item, values.stop - 1)

    def show(self, label: str, item: int | str, words: Words) -> None:
        """The compiler drops a variable that is fixed or equals another. An answer has them all."""
        if isinstance(item, int) or item in self.shown:
            copy = f"'{label}'"  # the label itself may be another variable's name in the file
            self.add_variable(copy, [item] if isinstance(item, int) else self.domains[item])
            if isinstance(item, str):
                self.definitions[copy] = len(self.trees)
                self.trees.append(relation(copy, "==", item))
            item = copy
        self.own.pop(item, None)  # so that an array's items come together, and in order
        self.own[item] = label
        self.shown[item] = words

    def show_all(self, labels: list[Call], items: list[Any], *texts: Any) -> None:
        """The arguments are those in `library/compare_show.mzn`. A string has its quotes."""
        words = {n: s.name[1:-1] for n, s in enumerate(texts[1], texts[0])} if texts else TRUTH
        for label, item in zip(labels, items, strict=True):
            self.show(label.name[1:-1], item, words)

    def constrain(self, item: Constraint) -> None:
        name, args = item.call.name, self.resolved(item.call.args)
        if self.named and name.startswith("compare_shown"):
            return self.show_all(*args)
        signature, meaning = predicates.look_up(name, len(args))
        if len(args) != len(signature):
            raise ValueError(f"it takes {len(signature)} arguments, and has {len(args)}")
        tree = meaning(*map(self.checked, args, signature))
        if name in ("int_div", "int_mod"):  # how they round depends on the signs
            op, (a, b, result) = "//" if name == "int_div" else "%", args
            tree = relation(result, "==", truncated(op, a, b, self.ends))
        match item.annotations.get("defines_var"), tree:
            case [str(defined)], _:
                self.definitions[defined] = len(self.trees)
            case _, Node("==", (str(result), _)) if is_wide(self.domains[result]):  # as of a count
                self.definitions.setdefault(result, len(self.trees))
        self.trees.append(tree)

    def resolved(self, value: Any) -> Any:
        if isinstance(value, list):
            return [item if type(item) is int else self.resolved(item) for item in value]
        if isinstance(value, str) and value not in self.meanings:
            raise ValueError(f"{value:.60} is not declared")
        if isinstance(value, Call) and value.name == "[]":
            match self.resolved(value.args):
                case [list(items), int(index)] if 0 < index <= len(items):
                    return items[index - 1]
            raise ValueError(f"{value.args[0]:.60} has no such item")
        return self.meanings[value] if isinstance(value, str) else value

    def checked(self, value: Any, letter: str) -> Any:
        """`value`, if it is what a signature's letter asks for."""
        kind = letter.lower()

        def fits(item: Any) -> bool:
            if kind == "s":
                return isinstance(item, range | frozenset)
            if not isinstance(item, int if kind == "c" else int | str):
                return False
            return kind != "b" or 0 <= self.ends(item)[0] <= self.ends(item)[1] <= 1

        if letter == kind and not fits(value):
            raise ValueError(f"expected one {WANTED[kind]}")
        if letter != kind and not (isinstance(value, list) and all(map(fits, value))):
            raise ValueError(f"expected an array of {WANTED[kind]}s")
        return value

    def ends(self, item: Any) -> tuple[int, int]:
        domain = [item] if isinstance(item, int) else self.domains[item]
        return domain[0], domain[-1]

    def model(self, title: str) -> Model:
        assert self.goal
        sense, objective, annotations = self.goal
        domains, own = dict(self.domains), self.own
        trees, objective = inlined(domains, self.trees, objective, self.definitions, own)
        for name in filter(lambda name: is_wide(domains[name]), domains):
            cause = "no bounds" if domains[name] == UNBOUNDED else "too many values"
            raise Unreadable(
                f"the variable {own.get(name, name):.60} has {cause}; give it a domain of up to "
                f"{MAX_DOMAIN:,} values",
                self.lines[name],
            )
        notes = [f"MiniZinc's search annotation {name:.60} is ignored" for name in annotations]
        if gone := [label for name, label in own.items() if name not in domains]:
            notes.append(f"left out of answers, for too many values: {', '.join(gone):.200}")
        helpers = [name for name in domains if name not in (self.shown if self.named else own)]
        labels = {name: label for name, label in own.items() if name in domains}
        taken = set(labels.values())
        fresh = (label for n in count(1) if (label := f"h{n}") not in taken)
        labels |= zip([name for name in helpers if name not in own], fresh, strict=False)
        names = dict(zip(labels, identifiers(labels.values()), strict=True))
        shown: dict[str, Any] = {names[name]: {"name": labels[name]} for name in labels}
        for name in labels:
            if words := self.shown.get(name):
                shown[names[name]]["values"] = [words.get(n, str(n)) for n in domains[name]]
        goal: Any = {} if sense == "satisfy" else {sense: substituted(objective, names)}
        return Model(
            {names[name]: domains[name] for name in names} or {"none": [0]},
            [substituted(tree, names) for tree in trees],
            title,
            helpers=[names[name] for name in helpers],
            shown=shown,
            notes=notes,
            **goal,
        )
