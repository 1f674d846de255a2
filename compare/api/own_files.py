"""Finds a version's own copy of a file of the work tree, even if it has been moved since."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import product, takewhile
from pathlib import Path

from compare.api.versions import Version
from compare.readers.flatzinc.files import absolute
from compare.readers.streams import title_of
from solvers.worker.startup import sitecustomize as startup

MIN_SIMILARITY = 0.5  # Two files this similar count as one that was renamed, as in git.


class OwnFiles:
    """A version's copies of the files of some models and their data."""

    def __init__(self, version: Version, wanted: Iterable[Path]) -> None:
        assert version.repository
        self.root = version.repository.root
        self.work_tree = version.work_tree or self.root
        self.folder = Path(version.spec.folder or Path.cwd())
        self.tracked = version.repository.files()
        # For each wanted file that the version has at another place, the path that it has there.
        # Both paths are relative to the root.
        self.moves: dict[Path, Path] = {}
        lacking = {name for path in wanted if not self.find(path) for name in self.names(path)[:1]}
        if lacking:
            gone = [name for name in self.tracked if not os.path.lexists(self.work_tree / name)]
            self.moves = _moves(self.work_tree, lacking, self.root, map(Path, gone))

    def names(self, path: Path) -> list[Path]:
        """The path relative to the work tree's root, first as written and then with links resolved.
        The written form comes first because a link may lead elsewhere in another commit."""
        forms = [absolute(path), path.resolve()]
        root = self.work_tree
        return [form.relative_to(root) for form in forms if form.is_relative_to(root)]

    def find(self, path: Path) -> Path | None:
        """The whole path of the version's own copy of a file or a folder, if it has one."""
        for name in self.names(path):
            own = self.root / self.moves.get(name, name)
            if own.exists():
                # A link with an absolute target leads back to the work tree, so such a path is
                # redirected into this version's checkout.
                return Path(startup.moved(str(own), str(self.work_tree), str(self.root)))
        return None

    def path_to(self, path: Path) -> Path:
        """A path that leads, from the version's folder, to its own copy of a file. If the version
        has no such file, it leads to the work tree's.
        """
        own = self.find(path)
        if own is None:
            return path.absolute()
        # A problem may be named after its data file's path, so the path is kept if it works.
        if absolute(self.folder / path) == own:
            return path
        return self.relative(own)

    def relative(self, own: Path) -> Path:
        """A path relative to the version's folder. This is the form that messages show."""
        return Path(os.path.relpath(own, self.folder))

    def with_new_names(self, name: str) -> str:
        """A problem's name as it would be if each moved file had the name that it has now."""
        for new, old in self.moves.items():
            word = rf"(?<![^/ ]){re.escape(title_of(old.name))}(?![^/ ])"
            name = title_of(new.name).join(re.split(word, name))
        return name


def _moves(root: Path, added: set[Path], old_root: Path, gone: Iterable[Path]) -> dict[Path, Path]:
    """Guess which files were moved, and map each new path to its old one. The files in `added` are
    paired with those in `gone`, the likeliest pairs first.

    Git is not asked, since it knows nothing of a move before `git add`, and since it misses a short
    file that was moved to another folder and also edited.
    """

    @cache
    def lines_of(path: Path) -> Counter[bytes]:
        return Counter(path.read_bytes().splitlines() if path.is_file() else [])

    candidates = []
    for new, old in product(added, gone):
        if new.suffix != old.suffix:
            continue
        shared_parts = _shared_ending(new, old)
        similarity = _similarity(lines_of(root / new), lines_of(old_root / old))
        if shared_parts or similarity >= MIN_SIMILARITY:
            candidates.append((shared_parts, similarity, new, old))
    moves: dict[Path, Path] = {}
    for _, _, new, old in sorted(candidates, reverse=True):
        if new not in moves and old not in moves.values():
            moves[new] = old
    return moves


def _shared_ending(first: Path, second: Path) -> int:
    """The number of parts at the end of two paths that are the same."""
    pairs = zip(reversed(first.parts), reversed(second.parts), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _similarity(first: Counter[bytes], second: Counter[bytes]) -> float:
    """The share of the longer text that is in lines which both texts have."""

    def size(lines: Counter[bytes]) -> int:
        return sum(len(line) * count for line, count in lines.items())

    return size(first & second) / max(size(first), size(second), 1)
