"""The Python that runs a solver: ours, a user's, or a cached one with a version of its library."""

import fcntl
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

from compare.engine import registry
from compare.engine.specs import Spec
from compare.errors import BadInput, CannotRun
from compare.puzzles.sets import cache_folder


def python_for(spec: Spec, say: Callable[[str], None] = lambda text: None) -> str:
    if spec.python:
        return _users_python(spec.python, spec.folder)
    if not spec.pin:
        if spec.name and not (adapter := registry.adapter(spec.name)).version:
            raise CannotRun(f"{spec.label} needs a library that is missing: {adapter.install}")
        return sys.executable
    if not registry.adapter(spec.name).install.startswith("pip "):
        raise CannotRun(f"{spec.label}: {spec.recipe.library} is a program, which @ cannot install")
    requirement = f"{spec.recipe.library}=={spec.pin}"
    name = f"{spec.recipe.library}-{spec.pin}-{sys.implementation.cache_tag}"
    folder = cache_folder().absolute() / "environments" / name
    python, ready = folder / "bin" / "python", folder / "ready"
    if not (ready.exists() and python.exists()):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with Path(f"{folder}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (ready.exists() and python.exists()):  # another process may have built it
                say(f"installing {requirement} in {folder}, once")
                _build(folder, requirement)
                ready.touch()
    return str(python)


@cache
def _users_python(written: str, folder: str) -> str:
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
        raise BadInput(f"@{written}: a solver's own environment needs Python 3.11 or later")
    return python


def _build(folder: Path, requirement: str) -> None:
    # pip and not uv, which refuses the file name of python-constraint 1.4.0.
    pip = [folder / "bin" / "python", "-P", "-m", "pip", "--disable-pip-version-check"]
    for command in (
        [sys.executable, "-P", "-m", "venv", "--clear", folder],
        [*pip, "install", "--no-input", "--retries", "1", requirement],
    ):
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        if done.returncode:
            shutil.rmtree(folder, ignore_errors=True)
            last_words = (done.stderr.strip() or done.stdout.strip() or "?").splitlines()[-1]
            raise CannotRun(f"could not install {requirement}: {last_words}")
