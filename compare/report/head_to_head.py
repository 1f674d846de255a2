"""The tables that set every solver against every other."""

from compare.analysis.groups import Group
from compare.analysis.intervals import MIN_UNITS
from compare.analysis.pairs import SMALLEST_CLEAR, SMALLEST_CLEAR_ACROSS_RUNS
from compare.analysis.study import Study
from compare.report.caveats import adapter_notes, note_sentences
from compare.report.document import Block, Cell, Table, Tone, note
from compare.report.figures import speed_cell
from compare.report.rankings import MAX_RIVALS
from compare.text import plural


def blocks(study: Study) -> list[Block]:
    groups = [group for group in study.rankings if len(group.solvers) > 1]
    if not (groups and study.compares_pairs):
        return []
    return [*map(_table, groups), note(_explanation(study.noun))]


def _table(group: Group) -> Table:
    solvers = group.solvers[:MAX_RIVALS]
    notes = {solver: text for solver, text in adapter_notes(group).items() if solver in solvers}
    names = [Cell(f"{s}*" if s in notes else s, solver=s) for s in solvers]
    rows = [[name, *(_matchup(group, name.solver, rival) for rival in solvers)] for name in names]
    speed = "speed to a proof" if group.optimises else "speed"
    title = f"{group.name}: the row's {speed} against the column's"
    if len(group.solvers) > MAX_RIVALS:
        title += f", for the first {MAX_RIVALS}"
    style = "matchups crowded" if len(solvers) > 6 else "matchups"
    every_column = range(len(solvers) + 1)
    return Table([Cell(""), *names], rows, title, note_sentences(notes), every_column, style)


def _matchup(group: Group, solver: str, rival: str) -> Cell:
    if solver == rival:
        return Cell("")
    matchup = group.head_to_head.between(solver, rival)
    cell = speed_cell(matchup) if matchup.puzzles else Cell("no times in common")
    details = [cell.small_print]
    quicker, slower = (solver, rival) if matchup.ratio > 1 else (rival, solver)
    if matchup.puzzles and group.is_flattered(quicker, slower):
        # A colour would make the solver with the worse results look like the winner.
        cell = cell._replace(tone=Tone.MUTED)
        details.append("the quicker has worse results")
    if 0 < matchup.puzzles < group.virtual_best.puzzles:
        details.append(f"on {plural(matchup.puzzles, group.noun)}")
    details.append(f"won {matchup.wins:,}, lost {matchup.losses:,}")
    return cell._replace(small_print="; ".join(filter(None, details)))


def _explanation(noun: str) -> str:
    return (
        f"Each figure is the geometric mean of the ratios on the {noun}s that both answered, with "
        f"its 95% interval. With fewer than {MIN_UNITS} {noun}s, the interval comes from the "
        "repeats. Where one answered and the other timed out, the ratio is a bound. A difference "
        f"is clear if its interval leaves out 1 and it is at least {SMALLEST_CLEAR}, or "
        f"{SMALLEST_CLEAR_ACROSS_RUNS} between solvers that did not take turns in one run. It is "
        "never clear if the solver that seems quicker timed out, since its true time could undo "
        f"the difference. Wins and losses cover every {noun}: the better answer wins, and then "
        "the quicker."
    )
