"""Finds the Python that runs a solver. It is ours, or one that the user names, or a cached virtual
environment that has a pinned version of the solver's library."""

import fcntl
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from compare.engine import registry
from compare.engine.specs import Spec
from compare.errors import CannotRun
from compare.puzzles.sets import cache_folder
from compare.pythons import users_python


def python_for(spec: Spec, say: Callable[[str], None] = lambda text: None) -> str:
    """The interpreter for a solver's workers. If its library is pinned, this may install it."""
    if spec.python:
        return users_python(spec.python, spec.folder)
    if spec.pin:
        return _python_with_pin(spec, say)
    if spec.name:
        adapter = registry.adapter(spec.name)
        if not adapter.version:
            raise CannotRun(f"{spec.label} needs a library that is missing: {adapter.install}")
    return sys.executable


def _python_with_pin(spec: Spec, say: Callable[[str], None]) -> str:
    if registry.adapter(spec.name).library.is_a_program:
        raise CannotRun(f"{spec.label}: {spec.recipe.library} is a program, which @ cannot install")
    requirement = f"{spec.recipe.library}=={spec.pin}"
    name = f"{spec.recipe.library}-{spec.pin}-{sys.implementation.cache_tag}"
    folder = cache_folder().absolute() / "environments" / name
    python = folder / "bin" / "python"
    ready = folder / "ready"  # written last, so that a half-built environment is never used
    if not (ready.exists() and python.exists()):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with Path(f"{folder}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (ready.exists() and python.exists()):  # another process may have built it
                say(f"installing {requirement} in {folder}, once")
                _build(folder, requirement)
                ready.touch()
    return str(python)


def _build(folder: Path, requirement: str) -> None:
    """Make a virtual environment that holds one requirement."""
    # This uses pip, because uv refuses the file name of python-constraint 1.4.0.
    pip = [folder / "bin" / "python", "-P", "-m", "pip", "--disable-pip-version-check"]
    for command in (
        [sys.executable, "-P", "-m", "venv", "--clear", folder],
        [*pip, "install", "--no-input", "--retries", "1", requirement],
    ):
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        if done.returncode:
            shutil.rmtree(folder, ignore_errors=True)
            last_line = (done.stderr.strip() or done.stdout.strip() or "?").splitlines()[-1]
            raise CannotRun(f"could not install {requirement}: {last_line}")
