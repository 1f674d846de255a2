"""Making random models that use the whole notation, and are small enough for brute force.

An item that is repeated in a list to choose from is chosen that much more often.
"""

from random import Random

from compare.verify import rules
from solvers import Model
from solvers.problems.constraints.base import GLOBALS, GlobalNumber

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
ARITHMETIC = ("+", "-", "*", "abs", "neg", "min", "max", "sum")
# "?" stands for a condition that is used as a number, and "[]" for indexing a list.
OPERATIONS = (*ARITHMETIC, "count", "if", "?", *["//", "%", "[]"] * 2)
CONDITIONS = (*["equation"] * 4, *["compare", "all_different"] * 2, "chain", "in", "table")
NESTING_CONDITIONS = ("and", "or", "or", "not", "number")
# These parameters of global constraints are given a constant more often than the others are.
SIZES = ("lengths", "demands", "widths", "heights", "sizes", "capacity", "values", "exponent")


def random_model(rng: Random, with_global: str = "", objective: bool = False) -> Model:
    """A model of up to four variables. `with_global` names a global constraint to include."""
    with_global = with_global or rng.choice([*GLOBALS, *[""] * 2 * len(GLOBALS)])
    names = "abcd"[: rng.choice([2, 3, 4, 4] if with_global else [1, 2, 3, 3, 4, 4])]
    variables = {name: _domain(rng, of_positions=bool(with_global)) for name in names}
    grammar = Grammar(list(variables), rng)
    # Most constraints are made to hold for this assignment, or few models would have a solution.
    planted = tuple(map(rng.choice, variables.values()))
    constraints = [
        grammar.condition(rng.choice([1, 1, 2, 3]))
        if rng.random() < 0.7
        else _borderline_constraint(dict(zip(variables, planted, strict=True)), rng)
        for _ in range(rng.choice([0, 0, 1] if with_global else [1, 1, 2, 2, 3, 4]))
    ]
    if rng.random() < 0.8:
        constraints = [
            text if rules.is_solution(Model(variables, [text]), planted) else f"not {text}"
            for text in constraints
        ]
    if with_global:
        place = rng.choice(["{}"] * 4 + ["not {}", "{} or {}", "{1} or not {0}"])
        constraints.append(
            place.format(grammar.global_constraint(with_global), grammar.condition(1))
        )
    goal = {rng.choice(["minimize", "maximize"]): grammar.operation(2)} if objective else {}
    return Model.from_json({"variables": variables, "constraints": constraints, **goal})


def _domain(rng: Random, of_positions: bool) -> list[int]:
    """A random domain. It often has zero, negative values and gaps, since those are where the
    solvers' libraries differ from Python.
    """
    # Many global constraints can hold only for values that are positions in a list.
    if of_positions and rng.random() < 0.7:
        return list(range(rng.choice([2, 3, 4, 4])))
    size = rng.choice([1, 2, 3, 3, 4, 4, 5])
    least = rng.choice([-4, -3, -2, -1, 0, 0, 1])
    return rng.sample(range(least, least + size + rng.choice([0, 0, 3])), size)


def _borderline_constraint(planted: dict[str, int], rng: Random) -> str:
    """A constraint that the planted assignment meets, or narrowly misses.

    The constraint is on plain variables, because for those an adapter uses its library's own
    constraints.
    """
    names = rng.sample(list(planted), rng.randint(min(2, len(planted)), len(planted)))
    listed = ", ".join(names)
    op = rng.choice([*COMPARISONS, "==", "=="])
    weights = {name: rng.randint(-3, 3) for name in names}
    miss = rng.choice([-1, 0, 0, 1])
    total = sum(planted[name] for name in names) + miss
    weighted = sum(weights[name] * planted[name] for name in names) + miss
    return rng.choice(
        [
            f"all_different({listed})",
            f"all_different({', '.join(f'{name} + {weights[name]}' for name in names)})",
            f"(all_different({listed}) and sum([{listed}]) == {total})",
            f"(sum([{listed}]) {op} {total})",
            f"({' + '.join(f'{weights[name]} * {name}' for name in names)} {op} {weighted})",
            f"(count([{listed}], {planted[names[0]]}) {op} {rng.randint(0, 2)})",
        ]
    )


class Grammar:
    """Makes the text of random expressions, nested to at most `depth`. Each text can be used as an
    operand without further brackets.
    """

    def __init__(self, names: list[str], rng: Random) -> None:
        self.names = names
        self.rng = rng

    def integer(self) -> int:
        return self.rng.randint(-3, 3)

    def numbers(self, depth: int, least: int = 1) -> str:
        return ", ".join(self.number(depth) for _ in range(self.rng.randint(least, 3)))

    def number(self, depth: int) -> str:
        if depth > 0 and self.rng.random() < 0.7:
            return self.operation(depth - 1)
        return self.rng.choice(self.names) if self.rng.random() < 0.75 else str(self.integer())

    def operation(self, below: int) -> str:
        rng = self.rng
        op = rng.choice(OPERATIONS)
        match op:
            case "abs":
                return f"abs({self.number(below)})"
            case "neg":
                return f"-{self.number(below)}"
            case "min" | "max" | "sum":
                return f"{op}([{self.numbers(below)}])"
            case "count":
                return f"count([{self.numbers(below)}], {self.number(below)})"
            case "[]":
                return f"[{self.numbers(below)}][{self.number(below)}]"
            case "if":
                return (
                    f"({self.number(below)} if {self.condition(below)} else {self.number(below)})"
                )
            case "?":
                return self.condition(below)
        return f"({self.number(below)} {op} {self.number(below)})"

    def global_constraint(self, name: str) -> str:
        """A random call of the global constraint `name`. The arguments are mostly variables, but
        may be numbers, expressions and empty lists.
        """
        rng = self.rng
        kind = GLOBALS[name]
        length = rng.choice([0, 1, 2, 2, 3, 3, len(self.names), len(self.names)])

        def item(parameter: str) -> str:
            if parameter in kind.constant or rng.random() < (0.5 if parameter in SIZES else 0.1):
                return str(rng.choice([0, 0, 1, 1, 2, 2, 3, -1][: rng.choice([7, 7, 7, 8])]))
            return rng.choice(self.names) if rng.random() < 0.85 else f"({self.operation(0)})"

        def listed(parameter: str) -> list[str]:
            is_free = parameter not in kind.equally_long and parameter not in ("xs", "next")
            size = rng.randint(0, 3) if is_free and rng.random() < 0.6 else length
            if size <= len(self.names) and parameter in ("xs", "next") and rng.random() < 0.5:
                return rng.sample(self.names, size)
            return [item(parameter) for _ in range(size)]

        def argument(parameter: str, shape: str) -> str:
            if shape == "number":
                return f"({item(parameter)})"
            if shape == "matrix":
                rows = [argument(rng.choice(["xs", "xs", "row"]), "list") for _ in range(length)]
                return f"[{', '.join(rows)}]"
            if shape == "table" and name == "regular":
                moves = [(s, v, rng.randint(0, 2)) for s in range(3) for v in range(3)]
                return str(
                    [*rng.sample(moves, rng.randint(5, 9)), *[(0, 1, 2)] * rng.randint(0, 1)]
                )
            if shape == "table":
                cells = [[rng.choice([..., 0, 1, 2, -1]) for _ in range(length)] for _ in range(4)]
                return str(list(map(tuple, cells))).replace("Ellipsis", "...")
            items = ", ".join(listed(parameter))
            if name != "short_table":
                return f"[{items}]"
            return f"({items},)" if items else "()"

        args = [argument(*parameter) for parameter in kind.parameters.items()]
        text = kind.spelling.format(*args) or f"{name}({', '.join(args)})"
        if issubclass(kind, GlobalNumber):
            text += f" {rng.choice([*COMPARISONS, '==', '=='])} {self.number(0)}"
        return f"({text})"

    def condition(self, depth: int) -> str:
        rng = self.rng
        below = depth - 1
        form = rng.choice(CONDITIONS + NESTING_CONDITIONS if depth > 0 else CONDITIONS)
        match form:
            case "equation":  # In an equation, a result that is off by one changes the solutions.
                return f"({self.operation(below)} == {self.number(0)})"
            case "all_different":
                return f"all_different({self.numbers(below, 2)})"
            case "in":
                values = [self.integer() for _ in range(rng.randint(0, 4))]
                return f"({self.number(depth)} {rng.choice(['in', 'not in'])} {values})"
            case "table":
                rows = [(self.integer(), self.integer()) for _ in range(rng.randint(0, 12))]
                pair = f"({self.number(below)}, {self.number(below)})"
                return f"({pair} {rng.choice(['in', 'not in'])} {rows})"
            case "and" | "or":
                sides = [rng.choice([self.condition] * 3 + [self.number])(below) for _ in range(2)]
                return f"({sides[0]} {form} {sides[1]})"
            case "not":
                return f"(not {self.condition(below)})"
            case "number":
                return self.number(depth)
        links = range(2 if form == "chain" else 1)
        chain = "".join(f" {rng.choice(COMPARISONS)} {self.number(below)}" for _ in links)
        return f"({self.number(depth)}{chain})"
