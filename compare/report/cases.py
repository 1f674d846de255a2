"""The puzzles, and each solver's answers to them, as data for the page."""

import re
import shlex
from collections import defaultdict
from collections.abc import Collection
from itertools import islice
from typing import Any

import pandas as pd

from compare.analysis import findings, quality
from compare.analysis.solves import place_in_set, puzzle_name, rows_of
from compare.analysis.study import Study
from compare.report import commands, rankings
from compare.report.document import CaseList
from compare.report.figures import value_text
from compare.report.styles import Styles
from compare.runs import files
from compare.runs.record import problem_of_row
from compare.text import one_line, plural
from compare.verify import rules
from compare.verify.fault import FaultKind
from compare.verify.status import FOUND, WORST_FIRST, Status
from solvers import Problem, Puzzle, Variant
from solvers.problems.objective import beats
from solvers.problems.showing import name_word
from solvers.problems.units import units_by_kind

MAX_LISTED = 400  # The page's table of puzzles has at most this many rows.
# The data of the page's table of puzzles may take about this many bytes, and so may the data of the
# puzzles in its scatter plots.
MAX_BYTES = 2_000_000
# A command includes the problem's text only if that has at most this many characters.
MAX_COMMAND = 20_000
# Only this many constraints and variables of a large model are shown.
MAX_CONSTRAINTS = 60
MAX_VARIABLES = 200
# A word of an answer, which may have spaces inside quotes. drawing.js has the same pattern.
_WORDS = re.compile(r'(?:"(?:[^"\\]|\\.)*"|[^\s"])+')
_SHOWN = [
    "status", "wall_s", "cpu_s", "build_s", "peak_mb", "guesses", "counters", "detail", "paused",
    "at_limit", "solver_seed",
]  # fmt: skip
_NEEDED = [
    "case", "trial", "stated", "solver", "repeat", "reason", "answer", "fault", "fault_at",
    "solutions", "wanted", "sense", "objective", "bound", "unconfirmed", *_SHOWN,
]  # fmt: skip
# These faults are false claims. Such a fault shows only if another solver has a solution that
# refutes the claim.
_REFUTED = (
    FaultKind.FALSE_NONE, FaultKind.FALSE_COUNT, FaultKind.FALSE_OPTIMUM, FaultKind.FALSE_BOUND,
)  # fmt: skip


def room_for_cases(study: Study) -> int:
    """How many puzzles fit in MAX_BYTES."""
    lengths = study.puzzles["puzzle"].str.len() * 4 + study.puzzles["problem"].str.len() * 2
    return int(MAX_BYTES // (lengths.clip(upper=MAX_COMMAND).mean() + 120 * len(study.solvers)))


def case_list(study: Study, linked: Collection[int]) -> CaseList:
    """The page's table of puzzles. `linked` has the trials that a point or a link opens.

    In its data, `listed` has the table's rows, and `trials` has the linked trials. Both refer by
    number to the puzzles in `cases`, and to the answers in `solves`.
    """
    solves = study.solves.assign(reason=findings.reasons(study.solves))
    listed = findings.notable(solves, max(16, min(MAX_LISTED, room_for_cases(study))))
    solves = solves[solves["case"].isin(listed) | solves["trial"].isin(linked)]
    solves = solves.assign(
        number=solves.index,
        paused=findings.paused(solves),
        at_limit=findings.met_the_limit(solves),
        unconfirmed=findings.unconfirmed(solves),
    )
    of_listed = solves[solves["case"].isin(listed)]
    worst = _worst_solves(of_listed)
    of_linked = solves[solves["trial"].isin(linked)]

    data = _cases(study, solves.loc[worst.index.union(of_linked.index)])
    data["listed"] = _table_rows(study, listed, of_listed, worst)
    data["trials"] = _trials(study, of_linked)
    styles = Styles(list(study.solvers))
    data["solvers"] = [
        {"label": label, "look": styles.look(label)} | _solver_flags(study, label)
        for label in study.solvers
    ]
    data["reasons"] = [reason.word for reason in findings.Notability]
    data["order"] = rankings.best_first(study.rankings)
    data["noun"] = study.noun
    data["repeat"] = _repeat_noun(study)
    return CaseList(data, _note(study, len(listed)))


def case_name(row: Any) -> str:
    """The name of a row of the puzzles table, which all formulations of its problem share."""
    if row["formulation"] and row["id"]:
        return str(row["id"])
    return puzzle_name(row)


def _repeat_noun(study: Study) -> str:
    """The page's word for one of several solves of a puzzle, or "" if each is solved once."""
    if not study.solves["repeat"].max() > 1:
        return ""
    return "pass" if study.versions else "repeat"


def _note(study: Study, listed: int) -> str:
    sentences = []
    cases = study.solves["case"].nunique()
    if listed < cases:
        sentences.append(f"These are the {listed} most notable of {cases:,}; results.csv has all.")
    sentences.append(
        "Wrong answers, disagreements, errors and timeouts come first, then those that are hard "
        "for a solver: its own slowest, on which it may still beat the others."
    )
    repeat = _repeat_noun(study)
    if repeat:
        sentences.append(f"The worst {repeat} is shown: the poorest result, and then the slowest.")
    sentences.append('A time is marked "paused" if for most of it the machine ran something else.')
    if len(study.solvers) > rankings.MAX_RIVALS:
        sentences.append("Filter by a solver's name to see its column.")
    return " ".join(sentences)


def _worst_solves(solves: pd.DataFrame) -> pd.DataFrame:
    """For each case and solver, the repeat with the poorest result, and of those the slowest."""
    badness = solves["status"].map({status: place for place, status in enumerate(WORST_FIRST)})
    solves = solves.assign(badness=badness)
    solves = solves.sort_values(["badness", "merit", "wall_s"], ascending=[True, True, False])
    return solves.drop_duplicates(["case", "solver"])


def _table_rows(
    study: Study, listed: list[int], solves: pd.DataFrame, worst: pd.DataFrame
) -> list[dict[str, Any]]:
    """The rows of the page's table. For each solver, a row has its worst solve of the case, and
    what is notable about any of its repeats.
    """
    shown = {(row["case"], row["solver"]): row["number"] for row in _select(worst, "case")}
    reasons = solves.groupby(["case", "solver"])["reason"].min().to_dict()
    marks = {"paused": "paused", "at_limit": "timeout", "unconfirmed": "unconfirmed"}
    # The page's filter searches these words.
    words: dict[tuple[int, str], set[str]] = defaultdict(set)
    for row in rows_of(solves[["case", "solver", "status", "reason", *marks]].drop_duplicates()):
        own = words[row["case"], row["solver"]]
        own |= {row["status"], findings.Notability(row["reason"]).word}
        own |= {word for column, word in marks.items() if row[column]}

    rows = []
    for case in listed:
        keys = [(case, label) for label in study.solvers]
        row = {"case": case, "solves": [shown.get(key) for key in keys]}
        row["reasons"] = [int(reasons.get(key, findings.Notability.NONE)) for key in keys]
        row["words"] = [" ".join(sorted(words[key])).strip() for key in keys]
        rows.append(row)
    return rows


def _trials(study: Study, solves: pd.DataFrame) -> dict[int, dict[str, Any]]:
    """Each trial's case, and the solve that each solver has of it."""
    places = {label: place for place, label in enumerate(study.solvers)}
    trials: dict[int, dict[str, Any]] = {}
    for row in _select(solves, "case", "trial"):
        empty = {"case": row["case"], "solves": [None] * len(places)}
        trials.setdefault(row["trial"], empty)["solves"][places[row["solver"]]] = row["number"]
    return trials


def _select(solves: pd.DataFrame, *columns: str) -> list[Any]:
    return rows_of(solves[["number", "solver", *columns]])


def _cases(study: Study, solves: pd.DataFrame) -> dict[str, Any]:
    """These solves as the page shows them, with their puzzles."""
    rows = rows_of(solves[["number", *_NEEDED]])
    # A case has one row of the puzzles table, or one for each formulation that states it.
    case_of_row = {row["case"]: row["case"] for row in rows}
    case_of_row |= {row["stated"]: row["case"] for row in rows}
    numbers = sorted(case_of_row)
    cases: dict[int, dict[str, Any]] = {}
    # Puzzles on the same board share one layout.
    layouts: dict[Any, tuple[int, dict[str, Any]]] = {}
    # This maps a row of the puzzles table to its index in its case's `statements`, and its problem.
    problems: dict[int, tuple[int, Problem]] = {}
    for number, row in zip(numbers, rows_of(study.puzzles.loc[numbers]), strict=True):
        problem = problem_of_row(row)
        key = problem.board if isinstance(problem, Puzzle) else problem
        if key not in layouts:
            layouts[key] = len(layouts), _layout(problem)
        case = cases.setdefault(case_of_row[number], {"name": case_name(row), "statements": []})
        problems[number] = len(case["statements"]), problem
        statement = _statement(row)
        statement["layout"] = layouts[key][0]
        statement["command"] = _command(study, problem, row["problem"])
        case["statements"].append(statement)

    texts: dict[str, int] = {}  # Most solvers give the same answer, which is stored once.
    answers = {}
    has_repeats = bool(_repeat_noun(study))
    for row in rows:
        answer = _answer(*problems[row["stated"]], row, texts)
        if has_repeats:
            answer["repeat"] = row["repeat"]
        flags = _further_flags(study, row)
        if flags:
            answer["flags"] = shlex.join(flags)
        answers[row["number"]] = answer
    return {
        "cases": cases,
        "solves": answers,
        "texts": list(texts),
        "layouts": [layout for _, layout in layouts.values()],
    }


def _statement(row: Any) -> dict[str, Any]:
    """What the page says about one row of the puzzles table, which is a puzzle or one formulation
    of it.
    """
    return {
        "name": row["formulation"],
        "place": place_in_set(row),
        "level": row["level"],
        "clues": row["clues"],
        "kind": row["kind"],
        "about": ", ".join(f"{key} {row[key]}" for key in ("id", "rating", "author") if row[key]),
        "givens": row["puzzle"],
    }


def _further_flags(study: Study, solve: Any) -> list[str]:
    """The flags that a command needs to reproduce this solve, besides the solver's own. They give
    its seed, and the rival that refuted its claim.
    """
    words = []
    seeds = [solve["solver_seed"]]
    rival = _refuting_rival(study, solve) if solve["fault"] in _REFUTED else None
    if rival is not None:
        words += ["--solver", study.solvers[rival["solver"]][0].spec]
        seeds.append(rival["solver_seed"])
    seeds = [int(seed) for seed in seeds if not pd.isna(seed)]
    if seeds:
        words += ["--solver-seeds", str(max(seeds))]
    return words


def _refuting_rival(study: Study, claim: Any) -> Any:
    """The quickest solve that refutes a claim, among those of solvers that a command can name. It
    is None if only a reference refuted the claim. A new run then needs no rival, since it asks the
    reference anyway.
    """
    claimant, _ = study.solvers[claim["solver"]]
    solves = study.solves[study.solves["stated"] == claim["stated"]]
    for rival in rows_of(solves[solves["status"].isin(FOUND)].sort_values("wall_s")):
        solver, _ = study.solvers[rival["solver"]]
        if solver.kind != "object" and solver.spec != claimant.spec and _refutes(rival, claim):
            return rival
    return None


def _refutes(rival: Any, claim: Any) -> bool:
    if claim["fault"] == FaultKind.FALSE_NONE:
        return True
    if claim["fault"] == FaultKind.FALSE_COUNT:
        return bool(rival["solutions"] > claim["solutions"])
    claimed = claim["objective"] if claim["fault"] == FaultKind.FALSE_OPTIMUM else claim["bound"]
    sense = claim["sense"]
    return beats(quality.cost(rival["objective"], sense), quality.cost(claimed, sense))


def _solver_flags(study: Study, label: str) -> dict[str, str]:
    """The flags that the page appends to a puzzle's command, to reproduce this solver's answer.

    The flags under `exact` have the run's own time limit, so as to reproduce a timeout. The flags
    under `roomy` have a longer limit.
    """
    solver, record = study.solvers[label]
    if solver.kind == "object":  # The solver was a Python object, so no command can name it.
        return {}
    settings = record.manifest.settings
    return {"commit": "" if solver.has_uncommitted_changes else solver.commit[:12]} | {
        name: shlex.join(commands.solver_words([solver.spec], limits))
        for name, limits in (("exact", settings), ("roomy", commands.with_longer_timeout(settings)))
    }


def _command(study: Study, problem: Problem, key: str) -> str:
    if len(key) > MAX_COMMAND:
        for record in study.records.values():
            for row in record.puzzles.index[record.puzzles["problem"] == key]:
                file = shlex.quote(str(record.folder / files.PUZZLES))
                index = record.puzzles.get("in_file", record.puzzles.index)[row] + 1
                return f"compare run --file {file} --index {index}"
    return commands.command_start(problem)


def _answer(statement: int, problem: Problem, row: Any, texts: dict[str, int]) -> dict[str, Any]:
    """One solve, for the page. Its text goes into `texts`, and is referred to by its number."""
    answer = {name: row[name] for name in _SHOWN if row[name] and not pd.isna(row[name])}
    for name in ("objective", "bound"):
        if not pd.isna(row[name]):
            answer[name] = value_text(row[name])
    if statement:
        answer["statement"] = statement
    if row["guesses"] == 0:
        answer["guesses"] = 0
    if row["wanted"] > 1 and row["status"] == Status.SOLVED:
        count = plural(row["solutions"], "solution")
        answer["count"] = f"at least {count}" if row["solutions"] == row["wanted"] else count
    if row["unconfirmed"]:
        answer["unconfirmed"] = True
    if row["reason"] < findings.Notability.NONE:
        answer["reason"] = row["reason"]
    if row["answer"]:
        text = row["answer"]
        if len(text) >= MAX_COMMAND and not problem.is_grid:
            text = " ".join(word[0] for word in islice(_WORDS.finditer(text), MAX_VARIABLES))
        answer["text"] = texts.setdefault(text, len(texts))
    if row["status"] == Status.WRONG:
        answer |= broken_parts(problem, row)
    return answer


def broken_parts(problem: Problem, row: Any) -> dict[str, Any]:
    """The cells or variables at fault in a wrong answer, and the rules that it breaks."""
    try:
        solution = problem.read_answer(row["answer"]) if row["answer"] else None
    except ValueError:  # a stored answer may have been damaged
        solution = None
    faults = rules.stored_faults(problem, solution) if solution else []
    names = problem.names
    marked = {names[cell] for fault in faults for cell in fault.cells}
    marked.update(_WORDS.findall(row["fault_at"]))
    if problem.is_grid:
        broken = dict.fromkeys(fault.rule for fault in faults if fault.rule)
        return {"marked": sorted(marked), "broken": list(broken)}
    places = [
        place for place, name in enumerate(names) if name in marked or name_word(name) in marked
    ]
    reasons = [one_line(fault.reason) for fault in faults if fault.rule]
    return {
        "marked": sorted(problem.value_text(place, None)[0] for place in places),
        "broken": reasons[:MAX_CONSTRAINTS],
    }


def _layout(problem: Problem) -> dict[str, Any]:
    """What the page draws of a problem, apart from givens and answers."""
    if problem.variant:
        return _grid_layout(problem.variant)
    outline = problem.outline(MAX_VARIABLES, MAX_CONSTRAINTS)
    return {
        "variables": [(name, one_line(domain, 60)) for name, domain in outline.variables],
        "constraints": [one_line(text, 200) for text in outline.constraints],
        "goal": one_line(outline.goal, 400),
        "counts": outline.counts,
    }


def _grid_layout(variant: Variant) -> dict[str, Any]:
    """The units, cages and signs of a grid, for the page to draw. Each is keyed by the name that a
    fault uses for it, so that the page can mark a broken rule.
    """
    units = units_by_kind(variant.box, variant.rules, variant.regions)
    return {
        "size": variant.size,
        "units": {kind: own for kind, own in units.items() if kind not in ("row", "column")},
        "cages": {f"cage {n}": cage for n, cage in enumerate(variant.cages, 1)},
        "signs": {f"sign {n}": pair for n, pair in enumerate(variant.less, 1)},
        "adjacent": variant.adjacent or [],
    }
