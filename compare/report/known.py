"""What a report says about the values of `--known`: where the run departs from them, which problems
have no known value, and which names match no problem.
"""

from compare.analysis.known import Departure, Surprise
from compare.analysis.quality import KnownCosts, cost
from compare.analysis.study import Study
from compare.report.breakdowns import name_of
from compare.report.document import Block, Paragraph, SolveLink, Tone
from compare.report.figures import value_text
from compare.report.names import Names
from compare.text import listing, plural, some
from compare.verify.status import Status

MAX_LISTED = 50  # The report spells out at most this many contradictions.

_WHAT_FOLLOWS = {
    Surprise.BEATS_THE_BOUND: "That solution fits the model, so the model or the file is wrong.",
    Surprise.DENIES_THE_SOLUTION: "The model, the file or the solver is wrong.",
    Surprise.NEW_BEST: "It is a new best if the model states the published problem.",
}


def sentences(study: Study, names: Names) -> list[str]:
    """The opening of the verdict, if some solves contradict or beat the known values."""
    new_bests = [each for each in study.departures if not each.is_contradiction]
    said = []
    for heading, found in (("Contradicts", study.contradictions), ("Better than", new_bests)):
        if not found:
            continue
        first = found[0]
        where = f" on {len(found):,} problems" if len(found) > 1 else ""
        said.append(f"{heading} {_files(study)}{where}: on {_what_happened(study, first, names)}.")
        said.append(_WHAT_FOLLOWS[first.surprise])
    return said


def blocks(study: Study) -> list[Block]:
    """A paragraph for each contradiction of a known value. A single one gets none, since the
    verdict already reports it.
    """
    if len(study.contradictions) < 2:
        return []
    names = Names(study)
    made: list[Block] = []
    for each in study.contradictions[:MAX_LISTED]:
        link = SolveLink(each.solve["trial"], each.solve["solver"])
        made.append(Paragraph(f"On {_what_happened(study, each, names)}.", Tone.BAD, link))
    return made


def _files(study: Study) -> str:
    return listing(study.known.files)


def _problem(study: Study, puzzle: int) -> str:
    solves = study.solves
    return study.known.names.get(puzzle) or name_of(study, solves[solves["puzzle"] == puzzle])


def _what_happened(study: Study, departure: Departure, names: Names) -> str:
    solve = departure.solve
    published = _published(study.known.costs[solve["puzzle"]], departure)
    subject = f"{_problem(study, solve['puzzle'])}, {names.short(solve['solver'])}"
    if departure.surprise is not Surprise.DENIES_THE_SOLUTION:
        found = f"has a verified solution of {value_text(solve['objective'])}"
        return f"{subject} {found}, but {published}"

    if solve["status"] == Status.UNSOLVABLE:
        claim = "there is no solution"
    elif solve["status"] == Status.SOLVED:
        claim = f"the optimum is {value_text(solve['objective'])}"
    else:
        return f"{subject} claims that nothing beats {value_text(solve['bound'])}, but {published}"
    doubt = "unconfirmed" if solve["is_doubted"] else "confirmed"
    return f"{subject} proved that {claim} ({doubt}), but {published}"


def _published(known: KnownCosts, departure: Departure) -> str:
    """A clause with the published value that a solve departs from."""
    sense = departure.solve["sense"]
    if departure.surprise is Surprise.BEATS_THE_BOUND:
        what = "known upper bound" if sense == "maximize" else "known lower bound"
        published = known.dual_bound
    else:
        what = "best known value"
        published = known.solution
    if known.is_optimum:
        what = "known optimum"
    assert published is not None
    return f"the {what} is {value_text(cost(published, sense))}"


def warnings(study: Study) -> list[str]:
    """Warnings on the problems that have no known value, and on those whose known values differ
    between the runs.
    """
    known = study.known
    if not known.files:
        return []
    said = []
    puzzles = sorted(study.solves["puzzle"][study.solves["sense"] != ""].unique())
    without = [p for p in puzzles if p not in known.costs or known.costs[p].solution is None]
    if without:
        problems = some([_problem(study, puzzle) for puzzle in without])
        said.append(
            f"No optimum or best value is known for {problems}, so the gap there is to the best "
            "value in this report."
        )
    if known.disputed:
        problems = some([_problem(study, puzzle) for puzzle in sorted(known.disputed)])
        said.append(
            f"The runs have different known values for {problems}. Those of the earlier run in "
            "the command are used; --known gives others."
        )
    return said


def notes(study: Study) -> list[str]:
    """A note on the names in `--known` that match no problem. Such names are usual if a run has
    only a part of a library.
    """
    unmatched = study.known.unmatched
    if not unmatched:
        return []
    count = plural(len(unmatched), "name")
    return [f"No problem here matches {count} in {_files(study)}: {some(unmatched)}."]
