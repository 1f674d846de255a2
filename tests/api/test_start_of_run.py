"""A run imports pandas and the report while its solvers load."""

import subprocess
import sys

# Each program ends by running one puzzle, in a process that has not imported pandas.
RUN = """
import compare
try:
    compare.run("graded", [], "python-constraint", sample=1, out="run", listener=listener)
except compare.Interrupted:
    print("interrupted", compare.load_run("run").partial)
"""
WATCHING = """
import sys
from compare.api.listener import Listener
from compare.engine.lane import Lane

class Watching(Listener):
    def planned(self, *arguments):
        print("planned", "pandas" in sys.modules)

def run(lane, jobs, run=Lane.run):
    print("solving", "compare.api.loading" in sys.modules)
    return run(lane, jobs)

Lane.run = run
listener = Watching()
"""
INTERRUPTING = """
import signal, sys

class Finder:
    def find_spec(self, name, *arguments):
        if name == "pandas.core.frame":
            sys.meta_path.remove(self)
            signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Finder())
listener = None
"""


def printed(program, folder):
    command = [sys.executable, "-c", program + RUN]
    return subprocess.check_output(command, cwd=folder, text=True).splitlines()


def test_pandas_is_imported_after_the_planning_and_before_the_first_solve(tmp_path):
    assert printed(WATCHING, tmp_path) == ["planned False", "solving True"]


def test_a_run_that_is_interrupted_while_it_imports_pandas_can_be_opened(tmp_path):
    assert printed(INTERRUPTING, tmp_path) == ["interrupted True"]
