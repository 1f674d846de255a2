"""What was run, in sentences, and which solvers would take what none of the run's did."""

from dataclasses import replace

from compare.analysis.findings import some
from compare.analysis.groups import Group
from compare.analysis.study import Study
from compare.engine import registry
from compare.engine.settings import Settings
from compare.puzzles.selection import Source
from compare.runs.record import problem_of_row
from compare.text import listing, plural


def source_text(source: Source, noun: str) -> str:
    return str(replace(source, noun=noun))


def passes(settings: Settings) -> str:
    if not (seeds := settings.solver_seeds):
        return plural(settings.repeat, "repeat")
    each = f" of {plural(settings.repeat // seeds, 'repeat')}" * (settings.repeat > seeds)
    return f"{plural(seeds, 'seed')}{each}, which are repeats for a solver that takes none"


def what_ran(study: Study) -> list[str]:
    """A sentence for each run, or one for those that are alike."""
    sentences = []
    for record in study.records.values():
        run = record.manifest
        parts = [some([source_text(source, study.noun) for source in run.sources])]
        parts += [f"{plural(run.shuffle, 'shuffle')} of each"] * (run.shuffle > 0)
        if run.round_starts:
            parts.append(plural(len(run.round_starts), "round") + ", run at once" * run.at_once)
        elif run.settings.repeat > 1:
            parts.append(passes(run.settings))
        sentences.append(f"Ran {'; '.join(parts)}; time limit {run.settings.timeout:g} s.")
    if study.versions:
        sentences.append(
            "The verdict's intervals come from rounds of fresh processes. Those of the ranking "
            f"draw {study.noun}s, and leave out the noise between processes."
        )
    if study.ranked and (unranked := [group for group in study.groups if not group.by_solver]):
        names = listing([group.name for group in unranked], "or")
        sentences += [f"No solver of this run supports {names}.", *who_would(study, unranked)]
    return list(dict.fromkeys(sentences))


def who_would(study: Study, groups: list[Group]) -> list[str]:
    """A sentence that names the solvers to try on problems that none of this run took, if any."""
    wanted = int(study.solves["wanted"].max())
    firsts = [problem_of_row(study.puzzles.loc[group.first_case]) for group in groups]
    takers = [set(registry.takers(problem, wanted)) for problem in firsts]
    tried = {solver.spec for solver, _ in study.solvers.values()}
    able = [n for n in registry.names() if n not in tried and all(n in own for own in takers)]
    return [f"These would, with --solver: {listing(able)}."] if able else []
