"""Having models built in a process of their own, under limits: see solvers/imported/script.py."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

import psutil

import solvers
from compare.errors import BadInput
from compare.text import one_line
from solvers import Problem, problem_of

MAX_SECONDS = 60  # for one request
MAX_GB = 4
ROOT = str(Path(solvers.__file__).parents[1])
BOOT = "import sys; sys.path.append(sys.argv[1]); from solvers.imported import script; "
BOOT += "script.main(sys.argv[2])"

Built = tuple[Problem, dict[str, str]]  # with its id, level and rating


def build(requests: Mapping[str, list[object]], data: bytes = b"") -> Iterator[list[Built]]:
    """The models of each request. Its key is what a message calls it."""
    with tempfile.TemporaryDirectory(prefix="compare-") as name:
        folder = Path(name)
        (folder / "requests").write_text(json.dumps(list(requests.values())))
        (folder / "data").write_bytes(data)
        (replies := folder / "replies").touch()
        with subprocess.Popen(
            [sys.executable, "-P", "-c", BOOT, ROOT, name],
            env={"PYTHONHASHSEED": "0", **os.environ},  # or a set of texts would reorder the model
            stdin=subprocess.PIPE,  # when this closes, its guardian ends all that it has started
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is for us
        ) as process:
            failure = _watch(process, replies)
        lines = replies.read_text().split("\n")[:-1]
    for place, title in enumerate(requests):
        reply = json.loads(lines[place]) if place < len(lines) else failure
        try:
            if isinstance(reply, str):
                raise ValueError(reply)
            yield [(problem_of(about.pop("key")), about) for about in reply]
        except ValueError as error:
            raise BadInput(f"{title}: {one_line(str(error), 1000)}") from None


def _watch(process: subprocess.Popen[bytes], replies: Path) -> str:
    """Wait for its end or a limit. Returns why a reply may be missing."""
    written, since = 0, time.monotonic()
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            return f"its process ended, with status {process.wait(0.1)}"
        if (size := replies.stat().st_size) > written:
            written, since = size, time.monotonic()
        if time.monotonic() > since + MAX_SECONDS:
            return f"building the model takes longer than the limit of {MAX_SECONDS} s"
        with contextlib.suppress(psutil.Error):
            family = psutil.Process(process.pid).children(recursive=True)
            if sum(each.memory_info().rss for each in family) > MAX_GB * 2**30:
                return f"building the model takes more than the limit of {MAX_GB} GB"
