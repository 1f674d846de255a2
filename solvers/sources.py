"""The source files that a solver is made of, and their digest, which stands in for a version."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType

OURS = Path(__file__).parent

# Parsing each file would slow every worker's start, and a name that is no file does no harm.
_IMPORT = re.compile(
    r"(?:^|[:;])[ \t]*(?:from +(\.*)([\w.]*) +)?import *(\([^)]*\)|(?:\\\n|[^#;\n])*)", re.MULTILINE
)


def digest(files: Iterable[str | Path], extra: bytes = b"") -> str:
    """It does not depend on where the files are, so that a copy on another host has the same."""
    digests = sorted(hashlib.sha256(Path(file).read_bytes()).digest() for file in files)
    return hashlib.sha256(b"".join(digests) + extra).hexdigest()[:12]


def files_of(module: ModuleType, *folders: Path) -> list[Path]:
    """A module's file, then those that it imports from beside its package or from `folders`."""
    if not getattr(module, "__file__", None):
        return []
    file = Path(str(module.__file__))
    home = file.parents[module.__name__.count(".") + (file.name == "__init__.py")]
    if home.name.endswith("-packages"):  # its neighbours there are other people's libraries
        return with_imports(file, [home], module.__name__.partition(".")[0])
    return with_imports(file, [*folders, home])


def with_imports(file: Path, folders: list[Path], package: str = "") -> list[Path]:
    """A file, then all in `folders` that it imports, at the top or later, directly or not."""
    files = [file]
    for importer in files:  # the list grows as it is walked
        for name in _imported(importer, folders, package):
            for path in (Path(f"{name}.py"), name / "__init__.py"):
                theirs = path.is_relative_to(OURS) == file.is_relative_to(OURS)
                inside = any(map(path.is_relative_to, folders))
                if theirs and inside and path not in files and path.is_file():
                    files.append(path)
    # That one holds compare's version number, which says nothing of what is measured.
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
    """Where each module that a file imports would be, without its ending."""
    if file.suffix == ".py":
        yield file.parent
    for dots, name in imports_in(file):
        parts = [part for part in name.split(".") if part]
        if 0 < dots < len(file.parts):
            yield file.parents[dots - 1].joinpath(*parts)
        elif parts and package in ("", parts[0]):
            yield from (folder.joinpath(*parts) for folder in folders)
