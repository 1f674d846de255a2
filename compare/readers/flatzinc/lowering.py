"""Turning the declarations and constraints of a FlatZinc text into one of our models."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import count, product
from math import prod
from typing import Any

from compare.readers.flatzinc import predicates, sets
from compare.readers.flatzinc.bounding import UNBOUNDED, implied_domains, is_wide, size
from compare.readers.flatzinc.inlining import inlined
from compare.readers.flatzinc.local_variables import local_equations
from compare.readers.flatzinc.parsing import Call, ConstraintItem, Declaration, FlatZincParser, Goal
from compare.readers.streams import Unreadable
from solvers import Model
from solvers.problems.building import between, member, relation, truncated
from solvers.problems.checking import MAX_VALUE
from solvers.problems.declarations import MAX_RANGE, MAX_VARIABLES, Domain
from solvers.problems.expression import Node, Tree, scope, substituted
from solvers.problems.showing import identifiers

# MiniZinc gives this prefix to the names of the variables that it adds, and of an array's items.
INTRODUCED = "X_INTRODUCED_"
# For each letter of a predicate's signature, the words in which an error says what was expected.
# The first text is for the lower-case letter, and the second for the capital.
WANTED = {
    "v": ("one integer", "an array of integers"),
    "b": ("one Boolean", "an array of Booleans"),
    "c": ("one constant", "an array of constants"),
    "s": ("one constant set", "an array of constant sets"),
    "m": ("one set", "an array of sets"),
}
MAX_NAMES = 5  # the most variables that one message names
TRUTH = {0: "false", 1: "true"}

Words = Mapping[int, str]  # the names of values that an answer does not show as numbers


class Lowering:
    """Reads one FlatZinc text, which the method `model` then turns into a `Model`. Until then, the
    variables have the names that the file gives them.

    `named` are the variables that the module `naming` chose for an answer. If there are any, the
    file's own output annotations are ignored.
    """

    def __init__(self, text: str, named: Collection[str] = ()) -> None:
        self.named = named
        self.meanings: dict[str, Any] = {}  # what each declared name stands for
        self.domains: dict[str, Domain] = {}
        self.lines: dict[str, int] = {}
        # This maps each variable that the user declared to the name that it has in their model.
        self.own: dict[str, str] = {}
        self.shown: dict[str, Words] = {}  # the user's variables that an answer shows
        self.arrays: dict[str, str] = {}  # for a variable, an array of the user's that holds it
        # The number of variables made so far for sets, and for arrays that do not list their items.
        self.unfolded = 0
        self.trees: list[Tree] = []
        self.definitions: dict[str, int] = {}  # for a variable, the index of its defining tree
        self.goal: Goal | None = None
        self.parser = FlatZincParser(text)
        for item in self.parser.items():
            name = item.call.name if isinstance(item, ConstraintItem) else item[0]
            try:
                self.add_item(item)
            except ValueError as error:
                raise Unreadable(f"{name}: {error}", self.parser.line) from None
        if not self.goal:
            raise Unreadable("it has no solve item, so it may be cut short", self.parser.line)

    def add_item(self, item: Declaration | ConstraintItem | Goal) -> None:
        if self.goal:
            raise ValueError("it comes after the solve item, which must be the last")
        if isinstance(item, Declaration):
            self.declare(item)
        elif isinstance(item, ConstraintItem):
            self.constrain(item)
        else:
            objective = self.checked(self.resolved(item.objective or 0), "v")
            self.goal = item._replace(objective=objective)

    def declare(self, item: Declaration) -> None:
        if item.name in self.meanings:
            raise ValueError("it is declared twice")
        if item.is_variable:
            self.declare_variables(item)
        elif item.value is None:
            raise ValueError("it needs a value")
        else:
            self.meanings[item.name] = self.resolved(item.value)

    def declare_variables(self, item: Declaration) -> None:
        """Declare one variable, or an array of them."""
        if item.kind in ("float", "string") and item.length != 0:
            raise _unsupported_type(self.parser.text, item.kind)
        value = self.new_variables(item) if item.value is None else self.resolved(item.value)
        self.meanings[item.name] = value
        variables = self.checked_variables(item, value)
        if item.value is not None:
            self.restrict(variables, item)
        if item.length is not None and item.kind != "set" and not _is_introduced(item):
            for variable in variables:
                self.arrays.setdefault(variable, item.name)
        if not self.named:
            self.show_output(item, variables)

    def checked_variables(self, item: Declaration, value: Any) -> list[Any]:
        """Return a declaration's variables as a list. Raises ValueError if their type or their
        number is not as declared.
        """
        letter = {"bool": "B", "set": "M"}.get(item.kind, "V")
        variables: list[Any] = self.checked([value] if item.length is None else value, letter)
        if item.length not in (None, len(variables)):
            raise ValueError(f"it has {len(variables)} items, and not {item.length}")
        return variables

    def new_variables(self, item: Declaration) -> Any:
        if item.length is None:
            return self.new_variable(item.name, item)
        self.count_unfolded(item.length)  # FlatZinc 1 declares an array's variables all at once.
        return [self.new_variable(f"{item.name}[{n}]", item) for n in range(1, item.length + 1)]

    def new_variable(self, name: str, item: Declaration) -> str | sets.Members:
        """Make a variable of the declared type. A set has a Boolean for each possible member."""
        if item.kind != "set":
            self.add_variable(name, {"bool": range(2), "int": UNBOUNDED}.get(item.kind, item.kind))
            if not _is_introduced(item) and item.name not in self.named:
                self.own[name] = name
            return name
        if not isinstance(item.universe, range | frozenset):
            raise ValueError("a set variable needs its possible members, as in `var set of 1..9`")
        universe = sets.members(item.universe)
        self.count_unfolded(len(universe))
        members: sets.Members = {}
        for value in universe:
            members[value] = held = f"{name}{{{value}}}"
            self.add_variable(held, range(2))
            if not _is_introduced(item):
                self.own[held] = held
        return members

    def count_unfolded(self, more: int) -> None:
        """Count variables against the limit before making them, since a short text can declare
        many.
        """
        self.unfolded += more
        if self.unfolded > MAX_VARIABLES:
            raise ValueError(f"it takes the model past the limit of {MAX_VARIABLES:,} variables")

    def restrict(self, items: list[Any], item: Declaration) -> None:
        """Add constraints that keep a declaration's assigned values within its declared type."""
        if isinstance(item.kind, range | frozenset):
            self.trees += [self.inside(each, item.kind) for each in items]
        elif isinstance(item.universe, range | frozenset):
            self.trees += [sets.within(each, item.universe) for each in items]

    def show_output(self, item: Declaration, items: list[Any]) -> None:
        if "output_var" in item.annotations and item.length is None:
            labels = [item.name]
        elif "output_array" in item.annotations:
            labels = self.array_labels(item, len(items))
        else:
            return
        for label, each in zip(labels, items, strict=True):
            if item.kind == "set":
                for value, held in sets.members(each).items():
                    assert not isinstance(held, Node)
                    self.show(f"{label}{{{value}}}", held, TRUTH)
            else:
                self.show(label, each, TRUTH if item.kind == "bool" else {})

    def array_labels(self, item: Declaration, length: int) -> list[str]:
        match self.resolved(item.annotations["output_array"]):
            case [[*axes]] if all(isinstance(axis, range | frozenset) for axis in axes):
                if prod(max(0, size(axis)) for axis in axes) == length:
                    places = product(*axes) if length else ()
                    return [f"{item.name}[{','.join(map(str, place))}]" for place in places]
        raise ValueError("its output_array does not fit its items")

    def add_variable(self, name: str, values: Any) -> None:
        if not values:  # An empty domain leaves the model without a solution.
            self.trees.append(0)
        domain = values if isinstance(values, range) else sorted(values)
        self.domains[name] = domain or [0]
        self.lines[name] = self.parser.line
        if domain and not isinstance(domain, range) and domain[-1] - domain[0] < len(domain):
            self.domains[name] = range(domain[0], domain[-1] + 1)

    def inside(self, item: Tree, values: Any) -> Tree:
        if not isinstance(values, range):
            return member(item, values)
        low, high = self.ends(item)
        fits = values.start <= low and high < values.stop
        return 1 if fits else between(values.start, item, values.stop - 1)

    def show(self, label: str, item: int | str, words: Words) -> None:
        """Put a variable into the answers, under the user's name for it.

        The compiler drops a variable that is fixed or equals another, so a new variable is made for
        it.
        """
        if isinstance(item, int) or item in self.shown:
            # The quotes are added since the label may be another variable's name in the file.
            copy = f"'{label}'"
            self.add_variable(copy, [item] if isinstance(item, int) else self.domains[item])
            if isinstance(item, str):
                self.definitions[copy] = len(self.trees)
                self.trees.append(relation(copy, "==", item))
            item = copy
        # The entry is moved to the end, so that an array's items come together and in order.
        self.own.pop(item, None)
        self.own[item] = label
        self.shown[item] = words

    def show_all(self, labels: list[Call], items: list[Any], *texts: Any) -> None:
        """Mark these items to be shown in answers. The arguments are those of the predicates in
        `library/compare_show.mzn`, and strings still have their quotes.
        """
        words = {n: s.name[1:-1] for n, s in enumerate(texts[1], texts[0])} if texts else TRUTH
        for label, item in zip(labels, items, strict=True):
            self.show(label.name[1:-1], item, words)

    def constrain(self, item: ConstraintItem) -> None:
        name, args = item.call.name, self.resolved(item.call.args)
        if self.named and name.startswith("compare_shown"):
            return self.show_all(*args)
        signature, meaning = predicates.look_up(name, len(args))
        if len(args) != len(signature):
            raise ValueError(f"it takes {len(signature)} arguments, and has {len(args)}")
        tree = meaning(*map(self.checked, args, signature))
        # FlatZinc rounds towards zero and we round down, so the signs of the operands matter.
        if name in ("int_div", "int_mod"):
            op = "//" if name == "int_div" else "%"
            a, b, result = args
            tree = relation(result, "==", truncated(op, a, b, self.ends))
        match item.annotations.get("defines_var"), tree:
            case [str(defined)], _:
                self.definitions[defined] = len(self.trees)
            case _, Node("==", (str(result), _)) if is_wide(self.domains[result]):
                # The compiler leaves some definitions unmarked, such as that of a count. So an
                # equation with a wide variable on its left is taken to define that variable.
                self.definitions.setdefault(result, len(self.trees))
        self.trees.append(tree)

    def resolved(self, value: Any) -> Any:
        """The value with each name replaced by what it stands for."""
        if isinstance(value, list):
            return [item if type(item) is int else self.resolved(item) for item in value]
        if isinstance(value, str) and value not in self.meanings:
            raise ValueError(f"{value} is not declared")
        if isinstance(value, Call) and value.name == "[]":
            match self.resolved(value.args):
                case [list(items), int(index)] if 0 < index <= len(items):
                    return items[index - 1]
            raise ValueError(f"{value.args[0]} has no such item")
        return self.meanings[value] if isinstance(value, str) else value

    def checked(self, value: Any, letter: str) -> Any:
        """Return `value` if it has the type of this signature letter, or else raise ValueError."""
        kind = letter.lower()

        def fits(item: Any) -> bool:
            if kind == "s":
                return isinstance(item, range | frozenset)
            if kind == "m":
                return isinstance(item, range | frozenset | dict)
            if not isinstance(item, int if kind == "c" else int | str):
                return False
            return kind != "b" or 0 <= self.ends(item)[0] <= self.ends(item)[1] <= 1

        one, many = WANTED[kind]
        if letter == kind and not fits(value):
            raise ValueError(f"expected {one}")
        if letter != kind and not (isinstance(value, list) and all(map(fits, value))):
            raise ValueError(f"expected {many}")
        return value

    def ends(self, item: Any) -> tuple[int, int]:
        """The least and the greatest value of a variable or a constant."""
        domain = [item] if isinstance(item, int) else self.domains[item]
        return domain[0], domain[-1]

    def answered(self) -> Collection[str]:
        """The variables that tell solutions apart."""
        return self.shown if self.named else self.own

    def simplified(self, objective: Tree) -> tuple[dict[str, Domain], list[Tree], Tree]:
        """The domains, constraints and objective, after inferring bounds and inlining
        definitions.
        """
        trees = list(self.trees)
        definitions = dict(self.definitions)
        visible = {*self.own, *scope(objective)}
        for name, equation in local_equations(self.domains, self.trees, self.definitions, visible):
            definitions[name] = len(trees)
            trees.append(equation)
        domains = self.domains | implied_domains(self.domains, trees)
        # An empty domain means that there is no solution, so each wide variable needs only one
        # value.
        if not all(domains.values()):
            narrow = {name: [0] if is_wide(each) else each for name, each in self.domains.items()}
            return narrow, [*trees, 0], objective
        trees, objective = inlined(
            domains, self.domains, trees, objective, definitions, self.own, self.answered()
        )
        wide = [name for name in domains if is_wide(domains[name]) and name not in self.answered()]
        if wide:  # A wide helper that nothing uses is fixed to one value.
            used = {name for tree in [*trees, objective] for name in scope(tree)}
            domains |= {name: [_smallest(domains[name])] for name in wide if name not in used}
        return domains, trees, objective

    def check_widths(self, domains: Mapping[str, Domain], trees: Sequence[Tree]) -> None:
        """Refuse any domain that is too wide for a model, naming a variable of the user's if
        possible.
        """
        refused = [name for name, domain in domains.items() if _excess(domain)]
        if not refused:
            return
        for name in refused:
            if name in self.own or name in self.arrays:
                advice = f"give it a range of up to {MAX_RANGE:,} values"
                cause = f"{self.described(name)} has {_excess(domains[name])}; {advice}"
                raise Unreadable(cause, self.lines[name])
        name = refused[0]
        neighbours = [self.own[other] for other in _nearest(name, self.own, trees)]
        where = f", in a constraint on {_listed(neighbours)}" if neighbours else ""
        cause = f"a local variable or an intermediate value has {_excess(domains[name])}{where}"
        raise Unreadable(cause, self.lines[name])

    def described(self, name: str) -> str:
        if name in self.own:
            return f"the variable {self.own[name]}"
        return f"a variable in the array {self.arrays[name]}"

    def model(self, title: str) -> Model:
        assert self.goal
        sense, objective, annotations = self.goal
        own = self.own
        domains, trees, objective = self.simplified(objective)
        self.check_widths(domains, trees)
        notes = [f"MiniZinc's search annotation {name} is ignored" for name in annotations]
        gone = [own[name] for name in self.answered() if name not in domains]
        if gone:
            notes.append(f"left out of answers, for too many values: {_listed(gone)}")
        helpers = [name for name in domains if name not in self.answered()]
        labels = {name: label for name, label in own.items() if name in domains}
        taken = set(labels.values())
        fresh = (f"h{n}" for n in count(1) if f"h{n}" not in taken)
        labels |= zip([name for name in helpers if name not in own], fresh, strict=False)
        names = dict(zip(labels, identifiers(labels.values()), strict=True))
        shown: dict[str, Any] = {names[name]: {"name": labels[name]} for name in labels}
        for name in labels:
            words = self.shown.get(name)
            if words:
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


def _is_introduced(item: Declaration) -> bool:
    return item.name.startswith(INTRODUCED) or "var_is_introduced" in item.annotations


def _unsupported_type(text: str, kind: str) -> Unreadable:
    """The error for a variable of an unsupported type. It names one of the user's variables if
    there is one, even if one of the compiler's comes earlier in the file.
    """
    limit = "compare's own models have only integers, Booleans and sets"
    parser, first_line = FlatZincParser(text), 0
    for item in parser.items():
        if isinstance(item, Declaration) and item.is_variable and item.kind == kind:
            if item.length != 0 and not _is_introduced(item):
                return Unreadable(f"{item.name}: it is a {kind} variable, and {limit}", parser.line)
            first_line = first_line or parser.line
    return Unreadable(f"an expression in it has a {kind} value, and {limit}", first_line)


def _smallest(domain: Domain) -> int:
    return 0 if 0 in domain else min(domain[0], domain[-1], key=abs)


def _excess(domain: Domain) -> str:
    """The reason why a model cannot have this domain, or "" if it can."""
    if size(domain) > MAX_RANGE:
        if domain == UNBOUNDED:
            return "no bounds"
        if domain[-1] == MAX_VALUE:
            return "no upper bound"
        if domain[0] == -MAX_VALUE:
            return "no lower bound"
        return "too many values"
    if max(-domain[0], domain[-1]) > MAX_VALUE:
        return f"a value past the limit of {MAX_VALUE:,}, up or down"
    return ""


def _nearest(start: str, wanted: Collection[str], trees: Sequence[Tree]) -> list[str]:
    """The variables among `wanted` that are linked to `start` by the shortest chain of
    constraints.
    """
    scopes = [scope(tree) for tree in trees]
    places = defaultdict(set)
    for place, names in enumerate(scopes):
        for name in names:
            places[name].add(place)
    seen, frontier = {start}, {start}
    while frontier and frontier.isdisjoint(wanted):
        reached = set[int]().union(*[places[name] for name in frontier])
        frontier = {name for place in reached for name in scopes[place]} - seen
        seen |= frontier
    return [name for name in wanted if name in frontier]


def _listed(names: Sequence[str]) -> str:
    text = ", ".join(names[:MAX_NAMES])
    if len(names) > MAX_NAMES:
        text += f" and {len(names) - MAX_NAMES:,} more"
    return text
