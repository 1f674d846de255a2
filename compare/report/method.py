"""How a run was made: its warnings, its settings, its machine and its solvers."""

from compare.analysis.study import Study
from compare.report import captions
from compare.report.document import Block, Cell, Paragraph, Table, cells, note
from compare.runs.manifest import SolverRecord
from compare.runs.record import Record
from compare.text import duration, plural


def blocks(study: Study) -> list[Block]:
    made: list[Block] = [Paragraph(sentence) for sentence in captions.what_ran(study)]
    # Only the warnings that do not change the verdict go here. The others stand beside the verdict.
    made += [Paragraph(each.text) for each in study.cautions if not each.changes_the_verdict]
    made += [_run(name, record, study.noun) for name, record in study.records.items()]
    return [*made, _solvers(study), note(_explanation(study))]


def _run(name: str, record: Record, noun: str) -> Table:
    run = record.manifest
    settings = run.settings
    problems = []
    for source in run.sources:
        skipped = f" ({source.skipped} bad ones skipped)" if source.skipped else ""
        problems.append(captions.source_text(source, noun) + skipped)
    problems.append(f"seed {settings.seed}")
    if run.shuffle:
        problems.append(f"{plural(run.shuffle, 'shuffle')} of each")
    if run.compares_versions and record.results.empty:
        where = "nothing was timed"
    elif run.compares_versions:
        problems.append(captions.rounds(run))
        where = "the versions shared one core" if run.pinned else "the versions had every core"
    else:
        problems.append(captions.passes(settings))
        where = f"{plural(run.jobs, 'job')} at once"
    if run.cluster:
        where = f"solved on a cluster: {', '.join(record.results['host'].unique())}"
    facts = {
        "command": run.command,
        "started": f"{run.started}, with compare {run.compare}",
        f"{noun}s": "; ".join(problems),
        "limits": f"{settings.timeout:g} s and {settings.memory} MB a solve; "
        f"up to {plural(settings.solutions, 'solution')}",
        "machine": f"{run.machine}; {where}",
    }
    rows = [cells(key, value) for key, value in facts.items()]
    return Table(cells("run", name), rows, "The run", text_columns=(0, 1), style="facts")


def _solvers(study: Study) -> Table:
    headings = cells("solver", "spec", "version", "notes", "start-up", "clock floor")
    rows = [_solver(label, solver) for label, (solver, _) in study.solvers.items()]
    return Table(headings, rows, "The solvers", text_columns=range(4), style="facts")


def _solver(label: str, solver: SolverRecord) -> list[Cell]:
    notes = []
    if solver.failure:
        notes.append(f"would not load: {solver.failure}")
    if solver.added:
        notes.append(f"added {solver.added}")
    times = cells("", "")
    if solver.loaded:
        notes += [f"{key}: {text}" for key, text in solver.loaded.found.items()]
        times = cells(duration(solver.loaded.startup_s), duration(solver.loaded.floor_s))
    options = " ".join(f"{key}={value}" for key, value in solver.options.items())
    commit = f"commit {solver.revision}" if solver.commit else ""
    described = [Cell(solver.spec, options), Cell(solver.version, commit), Cell("; ".join(notes))]
    return [Cell(label, solver=label), *described, *times]


def _explanation(study: Study) -> str:
    noun = study.noun
    order = "Solvers take turns in a seeded order."
    if study.versions and study.versions.manifest.at_once:
        order = "The versions ran at once on one core, and time spent waiting for it is left out."
    return (
        f"A time is wall time inside the solver's own process, from {noun} in to answer out, so it "
        "includes building a model. Imports, compilation and a warm-up are the start-up. The clock "
        "floor is the time reported for a solver that does nothing; it is not subtracted. "
        f"{order} Every solution is verified against the rules. A claim of no "
        "solution, of a count or of an optimum is held against the other solvers and a reference."
    )
