"""For originals.py: solve an exported model, or a script's first, with OR-Tools alone."""

import json
import os
import random
import runpy
import sys
import time
from pathlib import Path
from typing import Any

from ortools.sat import cp_model_pb2
from ortools.sat.python import cp_model

SOLVE = cp_model.CpSolver.solve


def solve_and_exit(solver: Any, model: Any, *callback: Any, **keywords: Any) -> None:
    parameters = solver.parameters
    parameters.num_workers, parameters.num_search_workers = 1, 0
    parameters.max_time_in_seconds = float(timeout)
    parameters.log_search_progress = parameters.enumerate_all_solutions = False
    parameters.relative_gap_limit, parameters.stop_after_first_solution = 0, False
    assert parameters.merge_text_format(setting.replace("=", ":"))
    start = time.perf_counter()
    status = SOLVE(solver, model)
    seconds = time.perf_counter() - start
    finished = status in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
    os.write(1, f"\n{json.dumps([finished, solver.num_branches, seconds])}\n".encode())
    os._exit(0)


if os.environ.get("PYTHONHASHSEED") != "0":  # a script may go through a set of texts
    os.execve(sys.executable, [sys.executable, *sys.argv], os.environ | {"PYTHONHASHSEED": "0"})
source, setting, timeout = sys.argv[1:]
if source.endswith(".py"):
    random.seed(0)  # as compare does; a script that draws in other ways must seed those itself
    cp_model.CpSolver.solve = solve_and_exit
    sys.argv, sys.path[0] = [source], str(Path(source).parent)
    runpy.run_path(source, run_name="__main__")
else:
    exported = cp_model.CpModel()
    proto = cp_model_pb2.CpModelProto.FromString(Path(source).read_bytes())
    exported.proto.parse_text_format(str(proto))
    solve_and_exit(cp_model.CpSolver(), exported)
