"""Where compiled code is kept, and when a process says that it compiles."""

import subprocess
import sys
from pathlib import Path

from solvers.compiled.cache import COMPILING

SOURCE = """
from pathlib import Path
from solvers.compiled.jit import INT, entry

@entry(INT, package=Path(__file__).parent)
def twice(x):
    return 2 * x

@entry(INT, package=Path(__file__).parent)
def thrice(x):
    return 3 * x
"""


def test_code_is_compiled_into_the_chosen_cache_and_only_that_is_announced(monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setenv("COMPARE_CACHE_DIR", "chosen")
    Path("package").mkdir()
    Path("package/small.py").write_text(SOURCE)

    def complaints():
        command = [sys.executable, "-c", "import package.small"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stderr

    assert complaints() == f"{COMPILING}\n"
    assert len(list(Path("chosen/compiled").rglob("*.nbc"))) == 2
    assert complaints() == ""
