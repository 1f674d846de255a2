"""A user's Python function as a solver."""

import ast
import importlib
import importlib.util
import inspect
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from solvers.contract import Answer, SolverFault
from solvers.foreign import Foreign
from solvers.puzzle import Puzzle

Rows = list[list[int]]


class Function(Foreign):
    """Calls `function(rows)`, which returns the solved rows or None, or fills the rows in place
    and returns True or False.
    """

    def __init__(self, place: str, name: str) -> None:
        # The user's folder may hold a solvers.py. Ours is loaded by now, and gives up the name.
        for ours in [module for module in sys.modules if module.split(".")[0] == "solvers"]:
            del sys.modules[ours]
        sys.dont_write_bytecode = True
        sys.argv = [place]
        is_file = place.endswith(".py")
        folder = Path(place).absolute().parent if is_file else Path.cwd()
        sys.path.insert(0, str(folder))
        module = _load_file(Path(place).absolute()) if is_file else importlib.import_module(place)

        if not callable(getattr(module, name, None)):
            known = [key for key, value in vars(module).items() if inspect.isfunction(value)]
            raise SolverFault(
                f"{place} has no function {name}; it has {', '.join(known) or 'none'}"
            )
        self.function = getattr(module, name)
        if inspect.isfunction(self.function):
            try:
                inspect.signature(self.function).bind([])
            except TypeError as error:
                raise SolverFault(f"{name} must take one argument, the rows: {error}") from None
        files = {Path(module.__file__)} if module.__file__ else set()
        for file in list(files):
            _add_imports(file, folder, files)
        self.files = sorted(map(str, files))

    def pose(self, puzzle: Puzzle) -> Rows:
        size = puzzle.board.size
        return [list(puzzle.givens[start : start + size]) for start in range(0, size**2, size)]

    def call(self, question: Rows, limit: int) -> Any:
        return self.function(question)

    def interpret(self, puzzle: Puzzle, question: Rows, reply: Any) -> Answer:
        if hasattr(reply, "tolist"):  # a numpy array, or numpy's True or False
            reply = reply.tolist()
        if reply is None and 0 in puzzle.givens and not any(0 in row for row in question):
            return Answer([], True, note="it filled the board but returned None: return True")
        if reply is None or reply is False:
            return Answer([], True)
        rows = question if reply is True else reply
        size = puzzle.board.size
        try:
            if len(rows) == size and all(len(row) == size for row in rows):
                return Answer([[digit for row in rows for digit in row]], False)
        except TypeError:
            pass
        raise SolverFault(f"returned {rows!r:.60}, not {size} rows of {size}, None, True or False")


def _load_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise SolverFault(f"there is no file {path}")
    name = path.stem if path.stem not in sys.modules else f"user_{path.stem}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _add_imports(file: Path, folder: Path, files: set[Path]) -> None:
    """Add the files in `folder` that `file` imports, at the top or later, and theirs."""
    for found in _imported_paths(file, folder):
        for path in (Path(f"{found}.py"), found / "__init__.py"):
            if path not in files and path.is_relative_to(folder) and path.is_file():
                files.add(path)
                _add_imports(path, folder, files)


def _imported_paths(file: Path, folder: Path) -> Iterator[Path]:
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # a compiled module, or one that is never really imported
        return
    yield file.parent
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (folder.joinpath(*alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            root = file.parents[node.level - 1] if 0 < node.level < len(file.parts) - 1 else folder
            package = root.joinpath(*(node.module or "").split("."))
            yield package
            yield from (package / alias.name for alias in node.names)
