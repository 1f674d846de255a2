"""A problem in the form in which its owner has it."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from solvers.problems.objective import Sense
from solvers.problems.problem import Problem


class Original(Problem):
    """This is all that a worker knows of it, and an adapter gets it if its `languages` say so.

    `files` has the contents by their relative paths. `about` is whatever else the adapters of
    that language need, as plain JSON. A solution is a flat tuple of numbers or texts.
    """

    kind = "model"

    def __init__(
        self, language: str, files: Mapping[str, bytes], sense: Sense, about: Mapping[str, Any]
    ) -> None:
        self.language = language
        self.files = dict(files)
        self.about = dict(about)
        self._sense = sense
        self._folder: tempfile.TemporaryDirectory[str] | None = None

    @property
    def form(self) -> str:
        return self.language

    @property
    def sense(self) -> Sense:
        return self._sense

    @property
    def is_fractional(self) -> bool:
        """Whether the values of its objective are floats."""
        return bool(self.about.get("fractional"))

    def write(self) -> Path:
        """A temporary folder with its files, which lasts as long as this object."""
        if self._folder is None:
            self._folder = tempfile.TemporaryDirectory(prefix="compare-")
            self.write_to(Path(self._folder.name))
        return Path(self._folder.name)

    def write_to(self, folder: Path) -> None:
        for name, content in self.files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
