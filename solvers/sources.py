"""Finds the source files that a solver is made of. Their digest serves as the solver's version."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType

OURS = Path(__file__).parent

# Imports are found with a pattern, since parsing each file would slow every worker's start. A false
# match does no harm, because it names no file.
_IMPORT = re.compile(
    r"(?:^|[:;])[ \t]*(?:from +(\.*)([\w.]*) +)?import *(\([^)]*\)|(?:\\\n|[^#;\n])*)", re.MULTILINE
)


def digest(files: Iterable[str | Path], extra: bytes = b"") -> str:
    """A hash of the files' contents. It ignores their paths, so that it is the same on any host."""
    digests = sorted(hashlib.sha256(Path(file).read_bytes()).digest() for file in files)
    return hashlib.sha256(b"".join(digests) + extra).hexdigest()[:12]


def files_of(module: ModuleType, *folders: Path) -> list[Path]:
    """List a module's file, and then the files that it imports.

    Imports are looked for in `folders`, and in the folder that holds the module's top-level
    package.
    """
    if not getattr(module, "__file__", None):
        return []
    file = Path(str(module.__file__))
    depth = module.__name__.count(".")
    if file.name == "__init__.py":
        depth += 1
    home = file.parents[depth]  # the folder that holds its top-level package
    # The other packages in site-packages are other people's libraries, so they are left out.
    if home.name.endswith("-packages"):
        return with_imports(file, [home], module.__name__.partition(".")[0])
    return with_imports(file, [*folders, home])


def with_imports(file: Path, folders: list[Path], package: str = "") -> list[Path]:
    """A file, then every file in `folders` that it imports, directly or through another.

    The list for a user's solver has none of compare's files, and the list for a built-in solver has
    none of the user's.
    """
    files = [file]
    for importer in files:  # the list grows as it is walked
        for name in _imported(importer, folders, package):
            for path in (Path(f"{name}.py"), name / "__init__.py"):
                same_owner = path.is_relative_to(OURS) == file.is_relative_to(OURS)
                inside = any(map(path.is_relative_to, folders))
                if same_owner and inside and path not in files and path.is_file():
                    files.append(path)
    # Our own __init__.py is left out. It holds compare's version number, and a new number alone
    # does not change a solver.
    return [path for path in files if path != OURS / "__init__.py"]


def imports_in(file: Path) -> Iterator[tuple[int, str]]:
    """The dotted names that a file imports, each with the number of dots before it."""
    text = file.read_text("utf-8", "replace") if _is_python(file) else ""
    for dots, parent, listed in _IMPORT.findall(text):
        for name in ["", *re.findall(r"(?:^|[,(])[\s\\]*([\w.]+)", re.sub("#.*", "", listed))]:
            yield len(dots), f"{parent}.{name}"


def _is_python(file: Path) -> bool:
    with file.open("rb") as stream:
        return file.suffix == ".py" or bool(re.match(rb"#!.*python", stream.readline(200)))


def _imported(file: Path, folders: list[Path], package: str) -> Iterator[Path]:
    """The paths at which the modules that a file imports could be, without their suffixes."""
    if file.suffix == ".py":
        yield file.parent
    for dots, name in imports_in(file):
        parts = [part for part in name.split(".") if part]
        if 0 < dots < len(file.parts):
            yield file.parents[dots - 1].joinpath(*parts)
        elif parts and package in ("", parts[0]):
            yield from (folder.joinpath(*parts) for folder in folders)
