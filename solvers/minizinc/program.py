"""The `minizinc` program: which solvers it knows, and what it says."""

import json
import re
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from typing import Any

from solvers.contract import Library

INSTALL = "apt install minizinc, or see minizinc.org"

Message = dict[str, Any]


@dataclass(frozen=True)
class MiniZincProgram(Library):
    """In a library's place. `solver` is the one that it runs, with its version."""

    solver: str = ""

    @property
    def install(self) -> str:
        return INSTALL

    def version(self) -> str | None:
        found = re.search(r"version ([\w.]+)", _asked("--version"))
        return found and f"{found[1]}{self.solver and f' with {self.solver}'}"

    def offers(self) -> list[str]:
        return [f"Found: solver={short_name(s)} ({s['name']} {s['version']})" for s in usable()]


@cache
def _asked(flag: str) -> str:
    if not shutil.which("minizinc"):
        return ""
    return subprocess.run(["minizinc", flag], capture_output=True, text=True).stdout


def usable() -> list[Message]:
    """MiniZinc also lists solvers that open a window, and those whose libraries are missing."""
    return [
        solver
        for solver in json.loads(_asked("--solvers-json") or "[]")
        if not solver.get("isGUIApplication") and "unknown" not in solver["version"]
    ]


def short_name(solver: Message) -> str:
    return str(solver["id"]).rpartition(".")[2]


def message_of(line: str) -> Message:
    """A line of `--json-stream`. One that is no message has the type "text"."""
    try:
        message = json.loads(line, strict=False)
    except ValueError:
        message = None
    is_message = isinstance(message, dict) and "type" in message
    return message if is_message else {"type": "text", "message": line}


def error_text(error: Message) -> str:
    what, message = error.get("what", ""), " ".join(error.get("message", "").split())[:400]
    return message if message.startswith(what) else f"{what}: {message}"
