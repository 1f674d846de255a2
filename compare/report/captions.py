"""Sentences on what was run, and on other solvers to try where no solver took the problems."""

from dataclasses import replace

from compare.analysis.groups import Group
from compare.analysis.study import Study
from compare.engine import registry
from compare.engine.settings import Settings
from compare.puzzles.selection import Source
from compare.runs.manifest import Manifest
from compare.runs.record import problem_of_row
from compare.text import listing, plural, some


def source_text(source: Source, noun: str) -> str:
    return str(replace(source, noun=noun))


def passes(settings: Settings) -> str:
    """How often each puzzle was solved, in repeats and seeds."""
    seeds = settings.solver_seeds
    if not seeds:
        return plural(settings.repeat, "repeat")
    text = plural(seeds, "seed")
    if settings.repeat > seeds:
        text += f" of {plural(settings.repeat // seeds, 'repeat')}"
    return f"{text}, which are repeats for a solver that takes none"


def rounds(run: Manifest) -> str:
    """How many rounds a gate or a history had, and how its versions shared the machine."""
    count = plural(len(run.round_starts) or run.settings.repeat, "round")
    return f"{count}, run at once" if run.at_once else f"{count}, run in turns"


def what_ran(study: Study) -> list[str]:
    """A sentence for each run. Runs that are alike share one."""
    if study.versions and study.versions.results.empty:
        return []
    sentences = [_run_sentence(record.manifest, study.noun) for record in study.records.values()]
    if study.versions:
        sentences.append(
            "Each round has fresh processes, and the verdict's intervals come from the spread "
            "between rounds. The ranking's intervals leave out the noise between processes."
        )
    unranked = [group for group in study.groups if not group.by_solver]
    if study.ranked and unranked:
        names = listing([group.name for group in unranked], "or")
        sentences += [
            f"No solver of this run supports {names}.",
            *solvers_to_suggest(study, unranked),
        ]
    return list(dict.fromkeys(sentences))


def _run_sentence(run: Manifest, noun: str) -> str:
    parts = [some([source_text(source, noun) for source in run.sources])]
    if run.shuffle:
        parts.append(f"{plural(run.shuffle, 'shuffle')} of each")
    if run.compares_versions:
        parts.append(rounds(run))
    elif run.settings.repeat > 1:
        parts.append(passes(run.settings))
    return f"Ran {'; '.join(parts)}; time limit {run.settings.timeout:g} s."


def solvers_to_suggest(study: Study, groups: list[Group]) -> list[str]:
    """A sentence that suggests other solvers for these groups' problems, if any can take them."""
    wanted = int(study.solves["wanted"].max())
    firsts = [problem_of_row(study.puzzles.loc[group.first_case]) for group in groups]
    takers = [set(registry.takers(problem, wanted)) for problem in firsts]
    tried = {solver.spec for solver, _ in study.solvers.values()}
    able = [n for n in registry.names() if n not in tried and all(n in own for own in takers)]
    return [f"These would, with --solver: {listing(able)}."] if able else []
