"""The named sets: those that ship with the package, and public ones that are downloaded."""

import csv
import hashlib
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from compare.errors import CannotRun, unknown

DATA = Path(__file__).with_name("data")
ORIGIN = "https://raw.githubusercontent.com"


def cache_folder() -> Path:
    return Path(os.environ.get("COMPARE_CACHE_DIR") or user_cache_path("compare"))


@dataclass(frozen=True)
class PuzzleSet:
    """A named set, as data/sets.tsv describes it."""

    name: str
    puzzles: int  # the number of puzzles in the set
    about: str
    credit: str
    file: str
    # The places from which the set can be downloaded, as repository/commit/path. Each maps to the
    # SHA-256 of the file there. A bundled set has none.
    origins: dict[str, str] = field(default_factory=dict)
    part: str = ""  # if the file is JavaScript, the name of the constant that lists the puzzles

    @property
    def path(self) -> Path:
        if not self.origins:
            return DATA / self.file
        return Path(os.environ.get("COMPARE_DATA_DIR") or cache_folder()) / self.file

    def listed(self) -> list[str]:
        """The puzzles that the JavaScript constant named by `part` lists. A regex is enough to find
        them, since the checksum guarantees the file's exact text.
        """
        after = self.path.read_text(encoding="utf-8").partition(f"const {self.part} ")[2]
        return re.findall(r"(?m)^ +'(\S+)',$", after)[: self.puzzles]

    def fetch(self, say: Callable[[str], None]) -> Path:
        """The set's file, downloaded first if need be."""
        if not self.origins:
            return self.path
        if self.path.is_file():
            if hashlib.sha256(self.path.read_bytes()).hexdigest() in self.origins.values():
                return self.path
            say(f"{self.path} has the wrong checksum")
        say(f"downloading {self.name} to {self.path}")
        return self._download()

    def _download(self) -> Path:
        """Try each origin, until one gives the file with the right checksum."""
        import pooch  # slow to import

        pooch.get_logger().setLevel("ERROR")
        host = os.environ.get("COMPARE_DATA_MIRROR", ORIGIN).rstrip("/")
        failures = []
        for origin, digest in self.origins.items():
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                downloader = pooch.HTTPDownloader(timeout=(3, 30))
                url = f"{host}/{origin}"
                pooch.retrieve(url, digest, self.file, self.path.parent, downloader=downloader)
                return self.path
            except ValueError:
                failures.append("the checksum is wrong")
            except OSError as error:  # The library `requests` raises subclasses of OSError.
                failures.append(str(error) if len(str(error)) < 80 else type(error).__name__)
        url = f"{ORIGIN}/{next(iter(self.origins))}"
        raise CannotRun(
            f"could not download {self.name} ({failures[0]}). Get {url}"
            f" and save it as {self.path}, or set COMPARE_DATA_DIR to a folder with {self.file}."
        )


@cache
def catalogue() -> dict[str, PuzzleSet]:
    """All named sets, by name."""
    sets: dict[str, PuzzleSet] = {}
    with (DATA / "sets.tsv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            file, _, part = row["file"].partition("#")
            name = row["set"]
            if name not in sets:  # a further row for a set only adds an origin
                count = int(row["puzzles"])
                sets[name] = PuzzleSet(name, count, row["about"], row["credit"], file, part=part)
            if row["origin"]:
                sets[name].origins[row["origin"]] = row["sha256"]
    return sets


def named(name: str) -> PuzzleSet:
    if name not in catalogue():
        raise unknown("set", name, catalogue())
    return catalogue()[name]
