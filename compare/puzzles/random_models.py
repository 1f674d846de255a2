"""Seeded models that use the whole notation, and are small enough to check by brute force."""

from random import Random

from compare.puzzles import rules
from solvers import Model

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
ARITHMETIC = ("+", "-", "*", "abs", "neg", "min", "max", "sum")
OPERATIONS = (*ARITHMETIC, "count", "if", "?", *["//", "%", "[]"] * 2)
CONDITIONS = (*["equation"] * 4, *["compare", "all_different"] * 2, "chain", "in", "table")


def random_model(rng: Random) -> Model:
    variables = {name: _domain(rng) for name in "abcd"[: rng.choice([1, 2, 3, 3, 4, 4])]}
    grammar = Grammar(list(variables), rng)
    planted = tuple(map(rng.choice, variables.values()))
    constraints = [
        grammar.condition(rng.choice([1, 1, 2, 3]))
        if rng.random() < 0.7
        else _global_constraint(dict(zip(variables, planted, strict=True)), rng)
        for _ in range(rng.choice([1, 1, 2, 2, 3, 4]))
    ]
    if rng.random() < 0.8:  # or most would have no solution
        constraints = [
            text if rules.is_solution(Model(variables, [text]), planted) else f"not {text}"
            for text in constraints
        ]
    return Model(variables, constraints)


def _domain(rng: Random) -> list[int]:
    """With zero, negative values and gaps, where the libraries differ most from Python."""
    size, least = rng.choice([1, 2, 3, 3, 4, 4, 5]), rng.choice([-4, -3, -2, -1, 0, 0, 1])
    return rng.sample(range(least, least + size + rng.choice([0, 0, 3])), size)


def _global_constraint(planted: dict[str, int], rng: Random) -> str:
    """On plain variables, where an adapter uses its library's own constraints. It is nearly met."""
    names = rng.sample(list(planted), rng.randint(min(2, len(planted)), len(planted)))
    listed, op = ", ".join(names), rng.choice([*COMPARISONS, "==", "=="])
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
    """Random expressions, nested to at most `depth`. Each is safe to use as an operand."""

    def __init__(self, names: list[str], rng: Random) -> None:
        self.names, self.rng = names, rng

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
        match op := rng.choice(OPERATIONS):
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

    def condition(self, depth: int) -> str:
        rng, below = self.rng, depth - 1
        match form := rng.choice(CONDITIONS + ("and", "or", "or", "not", "number") * (depth > 0)):
            case "equation":  # here a value that is off by one is sure to matter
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
