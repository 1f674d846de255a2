"""The answer in three sentences: was anything wrong, who solved what, and who is fastest."""

from typing import Any

from compare.analysis.study import Study
from compare.report.tables import failures, interval, rows_of, times
from compare.text import duration, listing, plural


def verdict(study: Study) -> list[str]:
    if study.solves.empty:
        return ["Partial run: no solve has finished yet."]
    summary, duels = study.overall
    ranked, partial = rows_of(summary), any(record.partial for record in study.records.values())
    wrong = study.summary.groupby("solver")["wrong"].sum()
    trusted = [row for row in ranked if row["answered"] and not wrong[row["solver"]]]
    return [_correctness(study, wrong[wrong > 0].to_dict()), _coverage(ranked, partial)] + (
        [_speed(trusted, rows_of(duels), len(ranked))] if trusted else []
    )


def _correctness(study: Study, wrong: dict[Any, int]) -> str:
    done = len(study.solves)
    planned = sum(record.manifest.solves for record in study.records.values())
    faults = [f"{solver} gave {plural(count, 'wrong answer')}" for solver, count in wrong.items()]
    if split := study.disagreements["puzzle"].nunique():
        faults.append(f"the answers disagree on {plural(split, 'puzzle')}")
    text = listing(faults) or f"No answer was wrong in {plural(done, 'solve')}"
    if done < planned:
        return f"Partial run, {done:,} of {planned:,} solves: {listing(faults) or 'none wrong'}."
    return f"Wrong: {text}." if faults else f"{text}."


def _coverage(ranked: list[Any], partial: bool) -> str:
    verb = "answered" if any(row["unsolvable"] for row in ranked) else "solved"
    puzzles = max(row["puzzles"] for row in ranked)
    complete = [
        r["solver"] for r in ranked if r["answered"] == r["solves"] and r["puzzles"] == puzzles
    ]
    parts = []
    if complete:
        whole = f"all {puzzles:,} puzzles" if puzzles > 1 else "the one puzzle"
        who = (
            f"All {len(ranked)} solvers" if len(complete) == len(ranked) > 2 else listing(complete)
        )
        parts.append(f"{who} {verb} {whole}")
    for row in ranked:
        if row["solver"] not in complete:
            tried = plural(
                row["solves"], "puzzle" if row["solves"] == row["puzzles"] else "attempt"
            )
            why = f" ({failures(row)})" if failures(row) else ""
            parts.append(f"{row['solver']} {verb} {row['answered']:,} of {tried}{why}")
    return "; ".join(parts) + (", of those run so far." if partial else ".")


def _speed(trusted: list[Any], duels: list[Any], solvers: int) -> str:
    first = trusted[0]
    leader = first["solver"]
    if len(trusted) == 1:
        spread = interval(first["geomean_low_s"], first["geomean_high_s"], duration)
        least = "at least " if first["at_limit"] else ""
        spread = f"; 95% interval {spread}" if spread else ""
        typical = duration(first["geomean_s"])
        return f"{leader} took {least}{typical} a puzzle (geometric mean{spread})."
    second = trusted[1]
    rival = second["solver"]
    duel = next((d for d in duels if (d["solver"], d["rival"]) == (leader, rival)), None)
    if not duel or not duel["puzzles"]:
        return f"{leader} and {rival} were timed on no puzzle in common."
    if duel["ratio"] < 1:
        duel = next(d for d in duels if (d["solver"], d["rival"]) == (rival, leader))
    spread = interval(duel["low"], duel["high"], times)
    basis = f"95% interval {spread}" if spread else "too few to tell"
    basis = f"{plural(duel['puzzles'], 'puzzle')}; {basis}"
    ratio = f"{duel['bound']} {times(duel['ratio'])}".strip()
    if not duel["clear"]:
        measured = f"{duel['solver']} measured {ratio} as fast ({basis})"
        return f"There is no clear difference in speed between {leader} and {rival}: {measured}."
    if duel["solver"] != leader:
        quicker = f"{rival} is quicker where both were timed, {ratio} as fast"
        return f"{leader} ranks first, but {quicker} ({basis})."
    # Another solver may be quicker on the part that it manages, or where the leader timed out.
    beaten = [d for d in duels if d["solver"] == leader and not d["ratio"] < 1]
    if sum(d["bound"] in ("", "at least") for d in beaten) == solvers - 1:
        claim = "is fastest"
    elif second["answered"] == second["solves"]:
        claim = "is the fastest of those that answered all"
    else:
        claim = "ranks first"
    return f"{leader} {claim}, {ratio} as fast as {rival} ({basis})."
