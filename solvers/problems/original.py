"""A problem in its owner's own language, such as a MiniZinc model, before any translation."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from solvers.problems.objective import Sense
from solvers.problems.problem import Problem


class Original(Problem):
    """An untranslated problem, as a worker sees it.

    An adapter gets it if the problem's language is among the adapter's `languages`.

    `files` maps relative paths to contents. `about` is whatever else the adapters for that language
    need, as plain JSON. A solution is a flat tuple of numbers or texts.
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
        """Write its files to a temporary folder, which lasts as long as this object."""
        if self._folder is None:
            self._folder = tempfile.TemporaryDirectory(prefix="compare-")
            self.write_to(Path(self._folder.name))
        return Path(self._folder.name)

    def write_to(self, folder: Path) -> None:
        for name, content in self.files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
