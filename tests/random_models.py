"""Seeded random models, and their solutions by Python's own `eval`."""

from itertools import product

from solvers import Model


class Items(list):
    """A list that does not count from its end."""

    def __getitem__(self, index):
        if index < 0:
            raise IndexError
        return super().__getitem__(index)


FUNCTIONS = {
    "all_different": lambda *items: len(set(items)) == len(items),
    "count": lambda items, value: items.count(value),
    "Items": Items,
}
COMPARISONS = ["==", "!=", "<", "<=", ">", ">="]


def expression(rng, names, depth):
    """`Items` stands before a list that has an index."""
    if depth <= 0 or rng.random() < 0.15:
        return rng.choice(names) if rng.random() < 0.75 else str(rng.randint(-3, 4))

    def part():
        return expression(rng, names, depth - rng.randint(1, 2))

    def parts(least=1):
        return ", ".join(part() for _ in range(rng.randint(least, 3)))

    def table(width):
        rows = [tuple(rng.randint(-2, 3) for _ in range(width)) for _ in range(rng.randint(0, 16))]
        return [row if width > 1 else row[0] for row in rows]

    forms = [
        lambda: f"{part()} {rng.choice(['+', '-', '*'])} {part()}",
        lambda: f"{part()} {rng.choice(['//', '%'])} {part()}",
        lambda: f"{part()} {rng.choice(COMPARISONS)} {part()}",
        lambda: f"{part()} {rng.choice(COMPARISONS)} {part()} {rng.choice(COMPARISONS)} {part()}",
        lambda: f"{part()} {rng.choice(['and', 'or'])} {part()}",
        lambda: f"{rng.choice(['not ', '-', 'abs'])}({part()})",
        lambda: f"{part()} if {part()} else {part()}",
        lambda: f"{rng.choice(['min', 'max', 'sum'])}([{parts()}])",
        lambda: f"all_different({parts()})",
        lambda: f"count([{parts(0)}], {part()})",
        lambda: f"Items([{parts()}])[{part()}]",
        lambda: f"{part()} {rng.choice(['in', 'not in'])} {table(1)}",
        lambda: f"({part()}, {part()}) {rng.choice(['in', 'not in'])} {table(2)}",
    ]
    return f"({rng.choice(forms)()})"


def global_constraint(rng, names):
    """One of the shapes that the translators know."""
    some = rng.sample(names, rng.randint(2, len(names)))
    listed, op, total = ", ".join(some), rng.choice([*COMPARISONS, "==", "=="]), rng.randint(-1, 7)
    return rng.choice(
        [
            f"all_different({listed})",
            f"all_different({', '.join(f'{name} + {rng.randint(-1, 1)}' for name in some)})",
            f"sum([{listed}]) {op} {total}",
            " + ".join(f"{rng.randint(-2, 3)} * {name}" for name in some) + f" {op} {total}",
            " * ".join(some) + f" {op} {total}",
            f"count([{listed}], {rng.randint(0, 2)}) {op} {rng.randint(0, 2)}",
            f"{expression(rng, names, 1)} {op} {expression(rng, names, 0)}",
        ]
    )


def random_model(rng):
    """A model, and the set of its solutions."""
    names, low = list("abcd"[: rng.randint(2, 4)]), rng.choice([-3, -3, 0, 1])
    domains = {name: rng.sample(range(low, 5), rng.choice([1, 2, 3, 3, 4, 4])) for name in names}
    texts = [
        expression(rng, names, 3) if rng.random() < 0.6 else global_constraint(rng, names)
        for _ in range(rng.choice([1, 1, 2, 3]))
    ]
    model = Model(domains, [text.replace("Items", "") for text in texts])
    codes = [compile(text, "", "eval") for text in texts]

    def holds(values):
        try:
            known = dict(zip(names, values, strict=True))
            return all(eval(code, FUNCTIONS, known) for code in codes)
        except (ZeroDivisionError, IndexError):
            return False

    return model, set(filter(holds, product(*domains.values())))
