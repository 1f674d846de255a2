"""Finds the `minizinc` program and its solvers, and parses the messages that it prints."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from solvers.contract import BadOption, Library, SolverFault

INSTALL = "apt install minizinc, or see minizinc.org"
STANDARD_LIBRARY = ["-G", "std"]  # These flags make MiniZinc decompose every global constraint.
# The seed is fixed, or a model that draws random numbers would be a different problem each time it
# is compiled.
FIXED_SEED = ["--random-seed", "1234567"]
# Gecode 6.2's library of constraints is older than the MiniZinc that Debian ships it with. The
# library fails on globals.mzn, and MiniZinc overlooks some of the library's constraints. The files
# in `gecode/` mend both faults.
MENDED_GECODE = ["-I", str(Path(__file__).with_name("gecode"))]

Message = dict[str, Any]


@dataclass(frozen=True)
class MiniZincProgram(Library):
    """The MiniZinc program as an adapter's `Library`. `solver` names the solver that it runs."""

    solver: str = ""
    is_a_program = True

    @property
    def install(self) -> str:
        return INSTALL

    def version(self) -> str | None:
        found = re.search(r"version ([\w.]+)", _asked("--version"))
        if not found:
            return None
        return f"{found[1]} with {self.solver}" if self.solver else found[1]

    def offers(self) -> list[str]:
        return [f"Found: solver={short_name(s)} ({s['name']} {s['version']})" for s in usable()]


def executable() -> str | None:
    """The path of `minizinc`, or None if it is not installed.

    Relative folders in PATH are skipped, since they might hold a program that came with someone
    else's models.
    """
    folders = [folder for folder in os.get_exec_path() if Path(folder).is_absolute()]
    return shutil.which("minizinc", path=os.pathsep.join(folders))


def required_executable() -> str:
    program = executable()
    if program is None:
        raise SolverFault(f"the minizinc program is missing: {INSTALL}")
    return program


@cache
def _asked(*flags: str) -> str:
    program = executable()
    if program is None:
        return ""
    return subprocess.run([program, *flags], capture_output=True, text=True).stdout


def usable() -> list[Message]:
    """The solvers that MiniZinc lists, except those that open a window or lack their libraries."""
    return [
        solver
        for solver in json.loads(_asked("--solvers-json") or "[]")
        if not solver.get("isGUIApplication") and "unknown" not in solver["version"]
    ]


def find_solver(name: str) -> Message:
    """The configuration of a solver, from its name, id, tag or .msc file.

    The result has an extra key `selector`, whose value chooses this solver when it is given to
    MiniZinc's `--solver`.
    """
    if name.endswith(".msc"):
        path = str(Path(name).absolute())
        try:
            return {**json.loads(_asked("--solver-json", path)), "selector": path}
        except ValueError:
            raise BadOption(f"MiniZinc cannot read {name} as a solver's configuration.") from None
    wanted = name.lower()
    named = [s for s in usable() if wanted in (s["id"].lower(), short_name(s).lower())]
    tagged = [s for s in usable() if wanted in (s["name"].lower(), *s.get("tags", ()))]
    if not (named or tagged):
        known = ", ".join(map(short_name, usable())) or "none"
        raise BadOption(f"MiniZinc has no solver {name!r} that it can run. Known: {known}.")
    chosen = (named or tagged)[0]
    return {**chosen, "selector": f"{chosen['id']}@{chosen['version']}"}


def is_old_gecode(solver: Message) -> bool:
    return solver["id"] == "org.gecode.gecode" and bool(re.match(r"6\.[0-2]\.", solver["version"]))


def short_name(solver: Message) -> str:
    return str(solver["id"]).rpartition(".")[2]


def message_of(line: str) -> Message:
    """Parse a line of `--json-stream`. A line that is not a message gets the type "text"."""
    try:
        message = json.loads(line, strict=False)
    except ValueError:
        message = None
    is_message = isinstance(message, dict) and "type" in message
    return message if is_message else {"type": "text", "message": line}


def error_text(error: Message) -> str:
    what, message = error.get("what", ""), " ".join(error.get("message", "").split())[:400]
    return message if message.startswith(what) else f"{what}: {message}"
