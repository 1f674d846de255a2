"""Puzzles, with what each solver made of them, as data for the page."""

import re
import shlex
from collections.abc import Collection
from itertools import islice
from typing import Any

from compare.analysis import findings
from compare.analysis.solves import place_in_set, puzzle_name
from compare.analysis.study import Study
from compare.report import commands
from compare.report.tables import rows_of, value_text
from compare.runs import files
from compare.runs.record import problem_of_row
from compare.text import one_line, plural
from compare.verify import rules
from solvers import Problem, Puzzle, Variant
from solvers.problems.showing import name_word

MAX_LISTED = 400  # rows of the table
MAX_BYTES = 2_000_000  # roughly, for those rows, and as much again for the scatters' points
MAX_COMMAND = 20_000  # characters of a problem that a command spells out
MAX_CONSTRAINTS = 60  # shown of a model
MAX_VARIABLES = 200
_WORDS = re.compile(r'(?:"(?:[^"\\]|\\.)*"|[^\s"])+')  # as in drawing.js
_WORST_FIRST = ("wrong", "error", "memory", "timeout", "stuck", "unsupported", "feasible")
_SHOWN = [
    "status", "wall_s", "cpu_s", "build_s", "peak_mb", "guesses", "counters", "detail", "paused",
]  # fmt: skip


def room_for_cases(study: Study) -> int:
    """How many puzzles fit in MAX_BYTES."""
    lengths = study.puzzles["puzzle"].str.len() * 4 + study.puzzles["problem"].str.len() * 2
    return int(MAX_BYTES // (lengths.clip(upper=MAX_COMMAND).mean() + 120 * len(study.solvers)))


def page_cases(study: Study, plotted: Collection[int]) -> dict[str, Any]:
    """The notable puzzles for the table, and those that a point of a plot opens."""
    solves = study.solves.assign(reason=findings.reasons(study.solves))
    listed = findings.notable(solves, max(16, min(MAX_LISTED, room_for_cases(study))))
    wanted = sorted({*listed, *plotted, *study.first_faults["case"].tolist()})
    solves = solves[solves["case"].isin(wanted)]
    # Of a solver's repeats, the one that went worst stands for all.
    badness = solves["status"].map({status: i for i, status in enumerate(_WORST_FIRST)})
    solves = solves.assign(badness=badness, paused=findings.paused(solves))
    solves = solves.sort_values(
        ["badness", "merit", "reason", "wall_s"], ascending=[True, True, True, False]
    )
    columns = ["case", "solver", "reason", "answer", "fault", "fault_at", "solutions", "wanted"]
    columns += ["stated", "objective", "bound", *_SHOWN]
    worst = {
        (row["case"], row["solver"]): row
        for row in rows_of(solves.drop_duplicates(["case", "solver"])[columns])
    }
    cases: dict[int, dict[str, Any]] = {}
    layouts: dict[Any, tuple[int, dict[str, Any]]] = {}  # puzzles on one board share theirs
    stated = {each: row["case"] for row in worst.values() for each in (row["case"], row["stated"])}
    problems: dict[int, tuple[int, Problem]] = {}  # with its place among its case's statements
    stated = dict(sorted(({case: case for case in wanted} | stated).items()))
    for number, row in zip(stated, rows_of(study.puzzles.loc[list(stated)]), strict=True):
        problem = problem_of_row(row)
        if (key := problem.board if isinstance(problem, Puzzle) else problem) not in layouts:
            layouts[key] = len(layouts), _layout(problem)
        if number == stated[number]:
            cases[number] = {
                "name": puzzle_name(row),
                "place": place_in_set(row),
                "level": row["level"],
                "clues": row["clues"],
                "kind": row["kind"],
                "about": ", ".join(f"{k} {row[k]}" for k in ("id", "rating", "author") if row[k]),
                "givens": row["puzzle"],
                "statements": [],  # one for each formulation
            }
        statements = cases[stated[number]]["statements"]
        problems[number] = len(statements), problem
        statement = {"name": row["formulation"], "layout": layouts[key][0]}
        statements.append(statement | {"command": _command(study, problem, row["problem"])})
    for case, about in cases.items():
        texts: dict[str, int] = {}  # most solvers give the same answer
        solved = [worst.get((case, label)) for label in study.solvers]
        about["answers"] = [row and _answer(*problems[row["stated"]], row, texts) for row in solved]
        about["texts"] = list(texts)
    return {"cases": cases, "listed": listed, "layouts": [each for _, each in layouts.values()]}


def solver_flags(study: Study, label: str) -> dict[str, str]:
    """The end of a command: with the run's own time limit, to repeat a timeout, and with room."""
    solver, record = study.solvers[label]
    if solver.kind == "object":  # it was given in memory, so no command can name it
        return {}
    settings = record.manifest.settings
    return {"commit": "" if solver.commit.endswith("-dirty") else solver.commit[:12]} | {
        name: shlex.join(commands.solver_words([solver.spec], limits))
        for name, limits in (("exact", settings), ("roomy", commands.with_room(settings)))
    }


def _command(study: Study, problem: Problem, key: str) -> str:
    if len(key) > MAX_COMMAND:
        for record in study.records.values():
            for row in record.puzzles.index[record.puzzles["problem"] == key]:
                file = shlex.quote(str(record.folder / files.PUZZLES))
                index = record.puzzles.get("in_file", record.puzzles.index)[row] + 1
                return f"compare run --file {file} --index {index}"
    return commands.pose(problem)


def _answer(statement: int, problem: Problem, row: Any, texts: dict[str, int]) -> dict[str, Any]:
    answer = {name: row[name] for name in _SHOWN if row[name] and row[name] == row[name]}
    answer |= {
        name: value_text(row[name]) for name in ("objective", "bound") if row[name] == row[name]
    }
    if statement:
        answer["statement"] = statement
    if row["guesses"] == 0:
        answer["guesses"] = 0
    if row["wanted"] > 1 and row["status"] == "solved":
        more = row["solutions"] == row["wanted"]
        answer["count"] = "at least " * more + plural(row["solutions"], "solution")
    if row["fault"] == "unconfirmed":
        answer["unconfirmed"] = True
    if row["reason"] < findings.REASONS.index(""):
        answer["reason"] = row["reason"]
    if row["answer"]:
        text = row["answer"] if len(row["answer"]) < MAX_COMMAND else _first_values(row["answer"])
        answer["text"] = texts.setdefault(text, len(texts))
    if row["status"] == "wrong":
        answer |= broken_parts(problem, row)
    return answer


def _first_values(answer: str) -> str:
    if "=" not in answer:
        return answer
    return " ".join(word[0] for word in islice(_WORDS.finditer(answer), MAX_VARIABLES))


def broken_parts(problem: Problem, row: Any) -> dict[str, Any]:
    """Of a wrong answer: the cells or variables at fault, and the rules that it breaks."""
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
    """Each rule is under the name that a fault gives it."""
    units = variant.named_units.items()
    return {
        "size": variant.size,
        "units": {name: cells for name, cells in units if not name.startswith(("row", "column"))},
        "cages": {f"cage {n}": cage for n, cage in enumerate(variant.cages, 1)},
        "signs": {f"sign {n}": pair for n, pair in enumerate(variant.less, 1)},
        "adjacent": variant.adjacent or [],
    }
