"""Finding the Python that a user names with `@`."""

import shutil
import subprocess
from functools import cache
from pathlib import Path

from compare.errors import BadInput


@cache
def users_python(written: str, folder: str) -> str:
    """An interpreter, by its path, its environment's folder or its name on PATH.

    A checkout of an older commit has no .venv of its own, so the current folder is tried too.
    """
    path = Path(written).expanduser()
    places = [
        Path(start, path, end) for start in (folder, Path.cwd()) for end in ("bin/python", "")
    ]
    python = next(filter(None, map(shutil.which, [*map(str, places), written])), None)
    if python is None:
        raise BadInput(
            f"@{written}: there is no such Python; give an interpreter or an environment's folder"
        )
    check = [python, "-c", "import sys; print(sys.version_info >= (3, 11))"]
    if subprocess.run(check, capture_output=True, input=b"").stdout.split()[-1:] != [b"True"]:
        raise BadInput(f"@{written}: an environment of your own needs Python 3.11 or later")
    return python
