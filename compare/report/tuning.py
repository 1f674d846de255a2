"""The document of a tuning: its advice, the held-out pairs that bear it out, and the search."""

import math
import shlex
from collections.abc import Iterable, Sequence
from statistics import geometric_mean
from typing import Any

from compare.analysis import cautions
from compare.analysis.intervals import MIN_UNITS
from compare.analysis.solves import puzzle_name
from compare.engine.specs import split_options
from compare.errors import resume_command
from compare.report.document import (
    Block,
    Document,
    Paragraph,
    Plot,
    Section,
    Table,
    Tone,
    Verbatim,
    cells,
    note,
)
from compare.report.plots.tuning import held_out_pairs, search_history
from compare.runs.tuning import Aim, HeldOut, Stage
from compare.text import duration, plural, significant, some
from compare.tuning.conclusion import Advice, HeldOutPair, gain_of, open_claims, succeeds
from compare.tuning.ledger import GIVEN, Configuration, configuration_of
from compare.tuning.stored import StoredTuning
from compare.verify.status import Status
from solvers.cpsat.parameters import as_python
from solvers.problems.objective import beats

MAX_WORSE = 5  # The verdict names this many of the problems that got worse, and counts the rest.


class TuningReport:
    def __init__(self, stored: StoredTuning) -> None:
        self.stored = stored
        self.manifest = stored.record.manifest
        self.state = stored.state
        self.ledger = stored.ledger
        self.conclusion = stored.conclusion
        self.aim = self.state.aim or Aim.TIME
        self.given = self.manifest.solvers[0]
        self.leader = self.ledger.leader(self.state.leaders)

    def document(self) -> Document:
        advice, pairs = self.conclusion.advice, self.conclusion.pairs
        tone = Tone.PLAIN
        if advice is Advice.GIVEN_IS_WRONG:
            tone = Tone.BAD
        elif advice in (Advice.UNFINISHED, Advice.NOTHING_TESTED, Advice.TOO_FEW_PAIRS):
            tone = Tone.DOUBT
        held_out: list[Block] = []
        if pairs:
            held_out = [Plot(held_out_pairs(self.stored, self.name_of)), self.table_of_problems()]
        sections = [
            Section("Rejected", "rejected", self.rejections(), is_urgent=True),
            Section("Held-out pairs", "held-out", held_out),
            Section("The search", "search", self.search()),
            Section("Method", "method", self.method()),
        ]
        return Document(
            title=f"Tuning {self.given.label} on {some([s.name for s in self.manifest.sources])}",
            verdict=self.verdict(),
            tone=tone,
            overview=[self.summary()] if pairs else [],
            notes=self.what_to_use(),
            sections=[section for section in sections if section.blocks],
        )

    def as_json(self) -> dict[str, Any]:
        conclusion = self.conclusion
        gain, low, high = (None if math.isnan(each) else each for each in conclusion.gain)
        return {
            "spec": self.spec_of(conclusion.advised),
            "gain": gain,
            "gain_low": low,
            "gain_high": high,
            "held_out": self.held_out_problems(),
            "rejected": self.rejected(),
            "advice": conclusion.advice.value,
            "changes": dict(conclusion.advised),
            "winner": self.spec_of(conclusion.winner),
            "aim": self.aim.value,
            "held_out_kind": self.state.split.kind.value,
            "pairs": len(conclusion.pairs),
            "worse": [self.name_of(pairs[0].instance.case) for pairs in conclusion.worse],
            "warnings": self.warnings(),
            "folder": str(self.stored.record.folder),
        }

    def spec_of(self, configuration: Configuration) -> str:
        return self.stored.solvers[configuration].spec

    def name_of(self, case: int) -> str:
        """The name of a case's problem, which its shuffles share."""
        return puzzle_name(dict(self.stored.record.puzzles.loc[case]) | {"shuffle": 0})

    def held_out_problems(self) -> list[str]:
        if self.state.split.kind is not HeldOut.PROBLEMS:
            return []
        cases = sorted(pairs[0].instance.case for pairs in self.conclusion.by_problem)
        return list(map(self.name_of, cases))

    def rejected(self) -> list[dict[str, str]]:
        """The wrong configurations, the given spec first, and then those that crashed."""
        rejections = self.ledger.rejections.values()
        return [
            {
                "spec": self.spec_of(each.result.configuration),
                "status": (Status.WRONG if each.is_wrong else Status.ERROR).value,
                "problem": self.name_of(each.result.instance.case),
                "detail": self.stored.reason(each),
            }
            for each in sorted(
                rejections, key=lambda r: (not r.is_wrong, len(r.result.configuration))
            )
        ]

    # The verdict.

    def verdict(self) -> list[Paragraph]:
        said = [self.advice(), self.measured(), self.got_worse(), self.effort()]
        verdict = [Paragraph(sentence) for sentence in said if sentence]
        return verdict + [Paragraph(warning, Tone.DOUBT) for warning in self.warnings()]

    def advice(self) -> str:
        winner = _in_words(configuration_of(self.state.winner))
        match self.conclusion.advice:
            case Advice.CHANGE:
                return f"Set {winner}."
            case Advice.GIVEN_IS_WRONG:
                return (
                    f"Wrong: {self.given.spec} itself gave a wrong answer, so nothing is advised. "
                    "`compare why` looks for the cause."
                )
            case Advice.UNFINISHED if self.leader == GIVEN:
                return "Change nothing yet: the search was stopped, and nothing had taken the lead."
            case Advice.UNFINISHED:
                return (
                    f"Change nothing yet: the search was stopped. {_in_words(self.leader)} was "
                    "in the lead, but has not been tried on anything held out."
                )
            case Advice.NOTHING_TESTED:
                return f"Nothing was tested: {self.why_nothing_was_tested()}."
            case Advice.NO_WINNER:
                return f"Change nothing: nothing that was tried beat {self.given.spec}."
            case Advice.WINNER_REJECTED:
                return f"Change nothing: {winner} won the search, but was rejected afterwards."
            case Advice.TOO_FEW_PAIRS:
                return (
                    f"Change nothing: {winner} won the search, but a verdict needs {MIN_UNITS} "
                    "held-out problems or copies, and fewer were run. To run more, give "
                    "--resume a --budget."
                )
            case Advice.LOSES_ANSWERS:
                return f"Change nothing: {winner} won the search, but fails more often."
            case Advice.NOT_CLEAR:
                return f"Change nothing: {winner} won the search, but its gain is not clear."
            case Advice.ONLY_WHEN_SHUFFLED:
                return f"Change nothing: {winner} gains only when the problems are shuffled."

    def why_nothing_was_tested(self) -> str:
        results = self.ledger.results[GIVEN].values()
        for result in results:
            if result.status in (Status.ERROR, Status.UNSUPPORTED):
                return f"{self.given.spec} ended as {result.status} ({result.detail})"
        if len(self.ledger.results) == 1:
            return "the budget was spent before any change could be tried; give a larger --budget"
        return f"no solve found anything within {self.manifest.settings.timeout:g} s"

    @property
    def has_a_gain_to_report(self) -> bool:
        """Whether the gain has an interval, and neither of the two specs has been rejected."""
        is_rejected = self.conclusion.advice in (Advice.GIVEN_IS_WRONG, Advice.WINNER_REJECTED)
        return not is_rejected and not math.isnan(self.conclusion.gain.low)

    def measured(self) -> str:
        if not self.has_a_gain_to_report:
            return ""
        conclusion = self.conclusion
        gain, low, high = map(significant, conclusion.gain)
        where = plural(len(conclusion.by_problem), "held-out problem")
        if self.state.split.kind is not HeldOut.PROBLEMS:
            where = f"{plural(len(conclusion.pairs), 'pair')} of held-out solves"
        interval = f"(95% interval {low} to {high})"
        if self.aim is Aim.INTEGRAL:
            return f"On {where}, that divided the primal integral by {gain} {interval}."
        return f"On {where}, that was {gain} times as fast {interval}."

    def got_worse(self) -> str:
        if not self.has_a_gain_to_report:
            return ""
        worse = [
            f"{self.name_of(pairs[0].instance.case)} ({significant(1 / gain_of(pairs))} times)"
            for pairs in self.conclusion.worse
        ]
        if not worse:
            return "No problem got worse by more than a tenth."
        return f"{plural(len(worse), 'problem')} got worse: {some(worse, MAX_WORSE)}."

    def effort(self) -> str:
        if self.state.aim is None or self.conclusion.advice is Advice.NOTHING_TESTED:
            return ""
        tried = plural(len(self.ledger.results) - 1, "configuration")
        aim = "the time to an answer"
        if self.aim is Aim.INTEGRAL:
            aim = f"the primal integral over {self.manifest.settings.timeout:g} s"
        wrong = sum(rejection.is_wrong for rejection in self.ledger.rejections.values())
        if self.ledger.given_is_wrong:
            return f"The aim was {aim}. {tried} had been tried."
        faults = f"{wrong:,} gave wrong answers" if wrong else "none gave a wrong answer"
        text = f"The aim was {aim}. Of {tried} tried, {faults}."
        claims = open_claims(self.ledger, self.conclusion.advised)
        doubted = self.count_problems(claims.unmatched + claims.matched)
        if doubted:
            text += f" No reference has confirmed the proofs of {plural(doubted, 'problem')}."
        return text

    def count_problems(self, cases: Iterable[int]) -> int:
        return len({self.state.split.problem_of_case[case] for case in cases})

    def warnings(self) -> list[str]:
        said = []
        kind = self.state.split.kind
        if kind is not HeldOut.PROBLEMS:
            count = len(set(self.state.split.problem_of_case))
            kept = "seeds and orders" if kind is HeldOut.ORDERS else "seeds"
            said.append(
                f"With {plural(count, 'problem')}, there are too few to hold any out. Only {kept} "
                "were held out, so the advice is about those problems alone."
            )
        if self.conclusion.advice is Advice.CHANGE:
            said += self.doubts_about_the_winner()
        tried = {key for configuration in self.ledger.results for key, _ in configuration}
        untried = len(self.state.space.keys() - tried)
        has_a_verdict = self.conclusion.advice in (
            Advice.CHANGE,
            Advice.NO_WINNER,
            Advice.NOT_CLEAR,
        )
        if untried and has_a_verdict:
            said.append(
                f"The budget was too small to try {untried:,} of the "
                f"{plural(len(self.state.space), 'option')}."
            )
        if self.state.stage is not Stage.DONE:
            command = resume_command(self.stored.record.folder, "tune")
            said.append(f"This tuning is not finished; to go on: {command}")
        about_run = cautions.about_run("This tuning", self.stored.record, is_partial=False)
        return said + [caution.text for caution in about_run]

    def doubts_about_the_winner(self) -> list[str]:
        said = []
        unmatched = self.count_problems(open_claims(self.ledger, self.conclusion.winner).unmatched)
        if unmatched:
            said.append(
                f"On {plural(unmatched, 'problem')}, neither the given spec nor a reference has "
                "matched the winner's proof."
            )
        pairs = self.conclusion.pairs
        poorer = sum(beats(pair.given.value, pair.winner.value) for pair in pairs)
        if poorer:
            said.append(f"It ended with a poorer solution in {poorer:,} of {len(pairs):,} pairs.")
        return said

    def what_to_use(self) -> list[Block]:
        if self.conclusion.advice is not Advice.CHANGE:
            return []
        spec = self.spec_of(self.conclusion.winner)
        if self.given.kind == "object":  # No spec can name a function that was given as an object.
            return []
        blocks: list[Block] = [note("As a spec:"), Verbatim(f"  --solver {shlex.quote(spec)}")]
        start, options = split_options(spec)
        problems = self.stored.record.by_key.values()
        if start.partition("@")[0] == "cpsat" and any(each.form == "cp-sat" for each in problems):
            lines = as_python(options)
            blocks.append(note("Or in your script, after any parameters that it sets:"))
            blocks.append(Verbatim("\n".join(f"  {line}" for line in lines)))
        return blocks

    # The evidence.

    def summary(self) -> Table:
        pairs = self.conclusion.pairs
        sides = {
            "given": [(pair.given, pair.given_cost) for pair in pairs],
            "winner": [(pair.winner, pair.winner_cost) for pair in pairs],
        }
        rows = []
        for name, side in sides.items():
            successes = sum(succeeds(result, self.aim) for result, _ in side)
            costs = [cost for _, cost in side]
            figures = map(duration, [geometric_mean(costs), max(costs), sum(costs)])
            rows.append(cells(name, f"{successes:,} of {len(side):,}", *figures))
        success = "with a solution" if self.aim is Aim.INTEGRAL else "answered"
        title = "Primal integrals" if self.aim is Aim.INTEGRAL else "Times"
        headings = cells("spec", success, "geometric mean", "worst", "total")
        notes = []
        if not all(succeeds(result, self.aim) for side in sides.values() for result, _ in side):
            notes = [f"A failure counts as the time limit of {self.manifest.settings.timeout:g} s."]
        return Table(headings, rows, f"{title} of the held-out solves", notes)

    def table_of_problems(self) -> Table:
        rows = [self.row_of_problem(pairs) for pairs in self.conclusion.by_problem]
        notes = ["The least gain comes first. A solve that failed counts as the time limit."]
        return Table(cells("problem", "pairs", "given", "winner", "gain"), rows, notes=notes)

    def row_of_problem(self, pairs: Sequence[HeldOutPair]) -> list[Any]:
        return cells(
            self.name_of(pairs[0].instance.case),
            f"{len(pairs):,}",
            duration(geometric_mean(pair.given_cost for pair in pairs)),
            duration(geometric_mean(pair.winner_cost for pair in pairs)),
            significant(gain_of(pairs)),
        )

    def rejections(self) -> list[Block]:
        blocks: list[Block] = []
        for each in self.rejected():
            what = "was wrong" if each["status"] == Status.WRONG else "ended in an error"
            text = f"Rejected: {each['spec']} {what} on {each['problem']}: {each['detail']}"
            blocks.append(Paragraph(text, Tone.BAD))
        return blocks

    def search(self) -> list[Block]:
        if len(self.ledger.results) == 1:
            return []
        rows = []
        for leader in map(configuration_of, self.state.leaders):
            gain = significant(self.ledger.estimated_gain(leader, self.leader, self.aim))
            label = self.stored.solvers[leader].label
            changes = _in_words(leader) or "none"
            rows.append(
                cells(label, changes, gain if self.ledger.is_eligible(leader) else "rejected")
            )
        blocks: list[Block] = [Plot(search_history(self.stored))]
        if rows:
            notes = ["These gains chose the winner, and so they flatter it."]
            headings = cells("label", "changes", "gain")
            blocks.append(Table(headings, rows, "Leaders, in order", notes, text_columns=(0, 1)))
        return blocks

    def method(self) -> list[Block]:
        manifest, state, results = self.manifest, self.state, self.stored.results
        instances = self.ledger.search_instances(GIVEN)
        problems = self.count_problems(instance.case for instance in instances)
        cut_off = sum(result.is_cut_off for result in results)
        space = [cells(key, some(values, 8)) for key, values in state.space.items()]
        return [
            Verbatim(manifest.command),
            Paragraph(
                f"{self.given.spec} ({self.given.version}) ran on {manifest.machine}, "
                f"{plural(manifest.jobs, 'solve')} at a time, each for at most "
                f"{manifest.settings.timeout:g} s. The solves took {state.spent_s:,.0f} s of a "
                f"budget of {state.budget:,.0f} s."
            ),
            Paragraph(
                f"The races were run on {plural(len(instances), 'instance')} of "
                f"{plural(problems, 'problem')}. Of {plural(len(results), 'solve')}, "
                f"{cut_off:,} were cut off when they were far behind."
            ),
            Paragraph("Every solution was verified, and every claim held to all that were found."),
            Table(cells("option", "values to try"), space, "The space", text_columns=(0, 1)),
        ]


def _in_words(configuration: Configuration) -> str:
    return ", ".join(f"{key}={value}" for key, value in configuration)
