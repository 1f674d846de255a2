"""`compare solvers`: a description of each installed adapter."""

from collections.abc import Iterator
from itertools import takewhile

from compare.engine import registry
from compare.errors import CannotRun
from compare.text import listing, one_line
from solvers import Option

FORMS = {
    "classic": "classic Sudoku",
    "units": "other units (diagonal, windoku, jigsaw, Latin squares)",
}


def solvers() -> dict[str, str]:
    """What `compare solvers` prints about each solver, by its name."""
    return {name: "\n    ".join(_description(name)) for name in registry.names()}


def _description(name: str) -> Iterator[str]:
    """Yield the lines that describe an adapter: a heading, and then a line for each fact."""
    try:
        adapter = registry.adapter(name)
    except CannotRun as error:
        yield name
        yield one_line(str(error))
        return
    yield _heading(adapter)
    solver = adapter.solver
    docstring = (solver.__doc__ or "").strip().splitlines()
    first_paragraph = takewhile(str.strip, docstring)
    yield from map(str.strip, first_paragraph)

    if not solver.complete:
        yield f"Boards {solver.boards}; may end stuck."
    elif solver.counts:
        yield f"Boards {solver.boards}; counts solutions."
    else:
        yield f"Boards {solver.boards}; finds one solution."
    if "model" in solver.forms:  # A solver of models gets every other form as a model.
        yield "Takes every kind of problem."
        yield "Optimises by its own means." if solver.optimises else "Optimises by our loop."
    else:
        yield f"Takes {listing([FORMS.get(form, form) for form in solver.forms])}."

    for key, option in solver.options.items():
        yield _option_line(key, option)
    yield from adapter.library.offers()
    if solver.other_options:
        yield f"Also: {solver.other_options}"


def _heading(adapter: registry.Adapter) -> str:
    version = adapter.version
    if version:
        heading = f"{adapter.name} ({adapter.library.name} {version})"
    else:
        heading = f"{adapter.name} (missing: {adapter.install})"
    if adapter.name in registry.DEFAULT_SOLVERS:
        heading += ", runs by default"
    return heading


def _option_line(key: str, option: Option) -> str:
    default = str(option.default)
    if isinstance(option.default, bool):
        default = default.lower()  # A spec writes booleans in lower case.
    line = f"{key}={default}: {option.help}"
    if option.choices:
        line += f" ({', '.join(option.choices)})"
    return line
