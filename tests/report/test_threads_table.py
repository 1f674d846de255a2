"""The table of speed-up and CPU time, on made-up rows."""

import json
from pathlib import Path

import pytest
from stored import reported, stored

import compare
from compare.report import threads
from compare.report.names import Names
from solvers.worker.wire import Reply


def solves(wall, cpu):
    return [Reply("", wall * size, cpu * size) for size in (0.5, 1.5) * 4]


def swept(solvers, cores=4, jobs=1):
    """A stored run. `solvers` has the declared threads and the solves for each spec."""
    stored("run", {spec: rows for spec, (_, rows) in solvers.items()})
    manifest = json.loads(Path("run/run.json").read_text())
    manifest["jobs"] = jobs
    for solver in manifest["solvers"]:
        solver.update(spec=solver["label"], cores=cores)
        solver["loaded"]["threads"] = solvers[solver["label"]][0]
    Path("run/run.json").write_text(json.dumps(manifest))
    study = compare.load_run("run").study
    tables = threads.tables(study, Names(study))
    return [[cell.text.replace("\u00d7", "x") for cell in row] for t in tables for row in t.rows]


def test_a_sweep_gets_its_speedups_and_cpu_times():
    rows = swept(
        {
            "cpsat:workers=16": (16, solves(0.99, 3.96)),
            "cpsat:workers=0": (0, solves(0.25, 1.0)),
            "cpsat:workers=2": (2, solves(0.5, 0.9)),
            "cpsat": (1, solves(1.0, 1.0)),
            "mac": (1, solves(3.0, 3.0)),
        }
    )
    assert rows == [
        ["cpsat", "1", "baseline", "1.00 s", "1.0"],
        ["cpsat:workers=2", "2", "2.00x faster", "900 ms", "1.8"],
        ["cpsat:workers=0", "4", "4.00x faster", "1.00 s", "4.0"],
        ["cpsat:workers=16", "16 (too many)", "1.01x faster (unclear)", "3.96 s", "4.0"],
    ]
    output = reported("run")
    assert "busy cores" in output
    assert max(map(len, output.splitlines())) <= 80
    assert "Too few cores: cpsat:workers=16 asked for 16 threads" in " ".join(output.split())


@pytest.mark.parametrize(("jobs", "is_said"), [(1, False), (2, True)])
def test_threads_that_were_not_declared_are_said_if_they_had_no_room(jobs, is_said):
    swept({"greedy": (1, solves(1.0, 1.8)), "plain": (1, solves(1.0, 1.0))}, jobs=jobs)
    assert ("Undeclared threads: greedy used" in reported("run")) == is_said


def test_a_gain_from_another_option_or_a_wrong_answer_is_no_speedup():
    solvers = {
        "cpsat:workers=1,tuned=true": (1, solves(1.0, 1.0)),
        "cpsat:workers=2,tuned=false": (2, solves(0.5, 1.0)),
        "cpsat:workers=4,tuned=true": (4, [*solves(0.1, 0.4)[1:], "wrong"]),
    }
    assert swept(solvers) == []
