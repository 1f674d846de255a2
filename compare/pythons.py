"""Finding the Python that a user names with `@`."""

import shutil
import subprocess
from functools import cache
from pathlib import Path

from compare.errors import BadInput


@cache
def users_python(written: str, folder: str) -> str:
    """The interpreter that is meant by a path, an environment's folder or a name on PATH.

    A relative path is looked up in `folder` first. It is then looked up in the current folder,
    since a checkout of an older commit has no .venv of its own.
    """
    path = Path(written).expanduser()
    candidates = []
    for start in (Path(folder), Path.cwd()):
        candidates += [str(start / path / "bin/python"), str(start / path)]
    candidates.append(written)
    python = next(filter(None, map(shutil.which, candidates)), None)
    if python is None:
        raise BadInput(
            f"@{written}: there is no such Python; give an interpreter or an environment's folder"
        )
    check = [python, "-c", "import sys; print(sys.version_info >= (3, 11))"]
    printed = subprocess.run(check, capture_output=True, input=b"").stdout
    if printed.split()[-1:] != [b"True"]:  # A start-up script may print before our check does.
        raise BadInput(f"@{written}: an environment of your own needs Python 3.11 or later")
    return python
