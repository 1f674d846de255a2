from itertools import takewhile

from compare.errors import CannotRun
from compare.text import listing, one_line

FORMS = {
    "classic": "classic Sudoku",
    "units": "other units (diagonal, windoku, jigsaw, Latin squares)",
    "model": "models (killer, KenKen, futoshiki and others)",
}


def solvers() -> None:
    """List the solvers, with their versions and options."""
    from compare.engine import registry

    for name in registry.names():
        try:
            adapter = registry.adapter(name)
        except CannotRun as error:
            print(f"{name}\n    {one_line(str(error))}\n")
            continue
        solver, version = adapter.solver, adapter.version
        state = f"{adapter.library.name} {version}" if version else f"missing: {adapter.install}"
        print(f"{name} ({state}){', runs by default' if name in registry.DEFAULT_SOLVERS else ''}")
        for line in takewhile(str.strip, (solver.__doc__ or "").strip().splitlines()):
            print(f"    {line.strip()}")
        counts = "counts solutions" if solver.counts else "finds one solution"
        print(f"    Boards {solver.boards}; {counts if solver.complete else 'may end stuck'}.")
        print(f"    Takes {_forms(solver.forms)}.")
        if "model" in solver.forms:
            print(f"    Optimises {'by its own means' if solver.optimises else 'by our loop'}.")
        for key, option in solver.options.items():
            default = (
                str(option.default).lower() if isinstance(option.default, bool) else option.default
            )
            choices = f" ({', '.join(option.choices)})" if option.choices else ""
            print(f"    {key}={default}: {option.help}{choices}")
        for line in adapter.library.offers():
            print(f"    {line}")
        if solver.other_options:
            print(f"    Also: {solver.other_options}")
        print()
    print("Your own: --solver file.py:function, file.py:Class.method, cmd:COMMAND or pipe:COMMAND.")


def _forms(forms: tuple[str, ...]) -> str:
    if "model" in forms:  # then it is handed the other forms as models
        return "every kind of problem"
    return listing([FORMS.get(form, form) for form in forms])
