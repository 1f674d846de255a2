"""Puzzles, with what each solver made of them, as data for the page."""

import re
import shlex
from collections.abc import Collection
from itertools import islice
from typing import Any

import pandas as pd

from compare.analysis import findings
from compare.analysis.solves import place_in_set, puzzle_name, rows_of
from compare.analysis.study import Study
from compare.report import commands, formulations, rankings
from compare.report.document import CaseList
from compare.report.figures import value_text
from compare.report.styles import Styles, plain
from compare.runs import files
from compare.runs.record import problem_of_row
from compare.text import one_line, plural
from compare.verify import rules
from compare.verify.fault import FaultKind
from compare.verify.status import WORST_FIRST, Status
from solvers import Problem, Puzzle, Variant
from solvers.problems.showing import name_word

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
]  # fmt: skip


def room_for_cases(study: Study) -> int:
    """How many puzzles fit in MAX_BYTES."""
    lengths = study.puzzles["puzzle"].str.len() * 4 + study.puzzles["problem"].str.len() * 2
    return int(MAX_BYTES // (lengths.clip(upper=MAX_COMMAND).mean() + 120 * len(study.solvers)))


def case_list(study: Study, plotted: Collection[int]) -> CaseList:
    """The page's table of puzzles. `plotted` has the cases that a point of a plot opens."""
    witnesses = formulations.mistakes(study)[: formulations.MAX_MISTAKES]
    data = _cases(study, [*plotted, *(witness["case"] for witness, _ in witnesses)])
    styles = Styles(list(study.solvers))
    data["solvers"] = [
        {"label": label, "name": plain(label, 48), "look": styles.look(label)}
        | _solver_flags(study, label)
        for label in study.solvers
    ]
    data["reasons"] = [reason.word for reason in findings.Notability]
    data["order"] = rankings.best_first(study.rankings)
    data["noun"] = study.noun
    return CaseList(data, _note(study, len(data["listed"])))


def _note(study: Study, listed: int) -> str:
    text = (
        "Wrong answers, disagreements and errors come first, then those that are hard for a "
        "solver: its own slowest, on which it may still beat the others. Of repeats, the worst is "
        'shown. A time is marked "paused" if for most of it the machine ran something else.'
    )
    cases = study.solves["case"].nunique()
    if listed < cases:
        text = f"These are the {listed} most notable of {cases:,}; results.csv has all. {text}"
    if len(study.solvers) > rankings.MAX_RIVALS:
        text += " Filter by a solver's name to see its column."
    return text


def _cases(study: Study, linked: Collection[int]) -> dict[str, Any]:
    """The notable puzzles for the table, and those that other parts of the page link to."""
    solves = study.solves.assign(reason=findings.reasons(study.solves))
    listed = findings.notable(solves, max(16, min(MAX_LISTED, room_for_cases(study))))
    wanted = sorted({*listed, *linked, *study.first_faults["case"].tolist()})
    worst = _worst_solves(solves[solves["case"].isin(wanted)])

    # A case has one row of the puzzles table, or one for each formulation that states it.
    case_of_row = {case: case for case in wanted}
    case_of_row |= {solve["stated"]: solve["case"] for solve in worst.values()}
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
        if number == case_of_row[number]:
            cases[number] = _description(row)
        statements = cases[case_of_row[number]]["statements"]
        problems[number] = len(statements), problem
        statement = {"name": row["formulation"], "layout": layouts[key][0]}
        statements.append(statement | {"command": _command(study, problem, row["problem"])})

    for case, about in cases.items():
        texts: dict[str, int] = {}  # Most solvers give the same answer, which is stored once.
        solved = [worst.get((case, label)) for label in study.solvers]
        about["answers"] = [row and _answer(*problems[row["stated"]], row, texts) for row in solved]
        about["texts"] = list(texts)
    return {"cases": cases, "listed": listed, "layouts": [each for _, each in layouts.values()]}


def _worst_solves(solves: pd.DataFrame) -> dict[tuple[int, str], Any]:
    """For each case and solver, the repeat that went worst. The page shows only that one."""
    badness = solves["status"].map({status: place for place, status in enumerate(WORST_FIRST)})
    solves = solves.assign(badness=badness, paused=findings.paused(solves))
    solves = solves.sort_values(
        ["badness", "merit", "reason", "wall_s"], ascending=[True, True, True, False]
    )
    columns = ["case", "solver", "reason", "answer", "fault", "fault_at", "solutions", "wanted"]
    columns += ["stated", "objective", "bound", *_SHOWN]
    rows = rows_of(solves[columns].drop_duplicates(["case", "solver"]))
    return {(row["case"], row["solver"]): row for row in rows}


def _description(row: Any) -> dict[str, Any]:
    """What the page says of a row of the puzzles table."""
    return {
        "name": puzzle_name(row),
        "place": place_in_set(row),
        "level": row["level"],
        "clues": row["clues"],
        "kind": row["kind"],
        "about": ", ".join(f"{key} {row[key]}" for key in ("id", "rating", "author") if row[key]),
        "givens": row["puzzle"],
        "statements": [],
    }


def _solver_flags(study: Study, label: str) -> dict[str, str]:
    """The flags that the page appends to a puzzle's command, to reproduce this solver's answer.

    The flags under `exact` have the run's own time limit, so as to reproduce a timeout. The flags
    under `roomy` have a longer limit.
    """
    solver, record = study.solvers[label]
    if solver.kind == "object":  # The solver was a Python object, so no command can name it.
        return {}
    settings = record.manifest.settings
    return {"commit": "" if solver.commit.endswith("-dirty") else solver.commit[:12]} | {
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
    if row["fault"] == FaultKind.UNCONFIRMED:
        answer["unconfirmed"] = True
    if row["reason"] < findings.Notability.NONE:
        answer["reason"] = row["reason"]
    if row["answer"]:
        text = row["answer"] if len(row["answer"]) < MAX_COMMAND else _first_values(row["answer"])
        answer["text"] = texts.setdefault(text, len(texts))
    if row["status"] == Status.WRONG:
        answer |= broken_parts(problem, row)
    return answer


def _first_values(answer: str) -> str:
    if "=" not in answer:
        return answer
    return " ".join(word[0] for word in islice(_WORDS.finditer(answer), MAX_VARIABLES))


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
    units = variant.named_units.items()
    return {
        "size": variant.size,
        "units": {name: cells for name, cells in units if not name.startswith(("row", "column"))},
        "cages": {f"cage {n}": cage for n, cage in enumerate(variant.cages, 1)},
        "signs": {f"sign {n}": pair for n, pair in enumerate(variant.less, 1)},
        "adjacent": variant.adjacent or [],
    }
