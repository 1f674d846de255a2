"""In a gate, Python runs this file as it starts, in a worker and in any Python that a solver
starts.

It redirects imports from the work tree to a checkout. In the untimed runs at the end of a gate, it
also logs the files that are used, or profiles the solves.

This file stands alone and imports little, because a solver's Python may be any Python 3, and the
package `solvers` may be the checkout's.
"""

from __future__ import annotations

import os
import sys
from importlib import util
from importlib.machinery import ModuleSpec, PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# The engine sets these environment variables to say what it wants.
WORK_TREE, CHECKOUT = "COMPARE_WORK_TREE", "COMPARE_CHECKOUT"
FILE_LOG, PROFILE, CLOCK = "COMPARE_FILE_LOG", "COMPARE_PROFILE", "COMPARE_PROFILE_CLOCK"

_NAMING_FILES = {"ctypes.dlopen", "subprocess.Popen", "os.exec", "os.posix_spawn"}


def moved(path: str, work_tree: str, checkout: str) -> str:
    """Map a path in the work tree to the same place in the checkout. Any other path, or one that
    the checkout lacks, is returned unchanged."""
    real = os.path.realpath(path) + os.sep
    if not real.startswith(work_tree + os.sep) or real.startswith(checkout + os.sep):
        return path
    there = os.path.normpath(checkout + real[len(work_tree) :])
    return there if os.path.exists(there) else path


class Redirect:
    """An import finder that loads the work tree's modules from the checkout instead.

    It asks Python's other finders where a module is, since `pip install -e` may have added a
    finder.
    """

    def __init__(self, work_tree: str, checkout: str) -> None:
        self.roots = work_tree, checkout
        self.folders: dict[str, str] = {}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        folders = list(map(str, sys.path if path is None else path))
        for folder in set(folders) - set(self.folders):
            self.folders[folder] = moved(folder, *self.roots)
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            where = [self.folders[f] for f in folders] if finder is PathFinder else path
            spec = hasattr(finder, "find_spec") and finder.find_spec(name, where, target)
            if spec:
                there = spec.has_location and moved(str(spec.origin), *self.roots)
                is_moved = there and there != spec.origin
                return util.spec_from_file_location(name, str(there)) if is_moved else spec
        return None


def log_files(log: str) -> None:
    """From now on, append to `log` the path of each file that this process uses. If the file is
    read, the time at which it was last written is logged too."""
    seen: set[str] = set()

    def note(name: Any, is_read: bool, is_used: bool = True) -> None:
        if not isinstance(name, (str, bytes, os.PathLike)):
            return
        path = os.path.abspath(os.fsdecode(name))
        is_new = path not in seen
        seen.add(path)
        if is_new and is_used and (os.path.isfile(path) or path.endswith(".pyc")):
            written = os.stat(path).st_ctime if is_read and os.path.exists(path) else 0
            with open(log, "ab") as stream:
                stream.write(os.fsencode(f"{written} {path}\0"))

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            note(arguments[0], True, not arguments[2] & (os.O_WRONLY | os.O_TRUNC))
        elif event == "sqlite3.connect":
            note(arguments[0], True)
        elif event == "import":  # The event names a file only for a compiled module.
            note(arguments[1], False)
        elif event in _NAMING_FILES and isinstance(arguments[0], str):
            for folder in ["", *os.get_exec_path()]:
                if os.path.isfile(os.path.join(folder, arguments[0])):
                    note(os.path.join(folder, arguments[0]), False)
                    break
            for word in arguments[1] if arguments[1:] else ():
                note(word, False)

    seen.add(log)
    sys.addaudithook(hook)


def profiled(solve: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap `solve` so that each call is profiled, and each function's own time is appended to the
    profile's log. A function's time includes that of the built-ins that it calls."""
    import cProfile
    import json
    import time

    def profiling(*arguments: Any, **more: Any) -> Any:
        profile = cProfile.Profile(getattr(time, os.environ[CLOCK]), builtins=False)
        result = profile.runcall(solve, *arguments, **more)
        with open(os.environ[PROFILE], "a") as stream:
            for entry in profile.getstats():
                code: Any = entry.code
                row = os.path.abspath(code.co_filename), code.co_firstlineno, code.co_qualname
                print(json.dumps([*row, entry.inlinetime]), file=stream)
        return result

    return profiling


def _start() -> None:
    here = os.path.dirname(__file__)
    sys.path[:] = [folder for folder in sys.path if folder != here]
    if FILE_LOG in os.environ:
        log_files(os.environ[FILE_LOG])
    if CHECKOUT in os.environ:
        sys.meta_path.insert(0, Redirect(os.environ[WORK_TREE], os.environ[CHECKOUT]))
    # This file hides the environment's own sitecustomize, so run that one too.
    hidden = PathFinder.find_spec("sitecustomize")
    if hidden and hidden.loader:
        hidden.loader.exec_module(util.module_from_spec(hidden))


if __name__ == "sitecustomize":
    _start()
