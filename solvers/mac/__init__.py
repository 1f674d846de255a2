"""`mac`, for maintaining arc consistency: propagation and depth-first search, for any model.

Read it in this order:

    store, domains, literals        the solver's state, and how a propagator may change it
    propagators/                    the algorithms that remove values, one for each constraint
    ordering, search, solving       the search
    network, stating, flattening    from a model to propagators, in plain Python
    tabulating, native              small expressions as tables; how it is compiled
"""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

from solvers import Answer, Library, Model, Modeller, Option
from solvers.contract import Pass, Report, TuningSpace


class Mac(Modeller):
    """Propagation and depth-first search for any model, hand-written and compiled."""

    library = Library("numba")
    passes = (Pass.SUMS,)
    forms = ("model",)
    optimises = True
    globals: Collection[str] = (
        *("circuit", "subcircuit", "no_overlap", "cumulative"),
        *("lex_less", "lex_less_equal", "short_table"),
    )
    options: ClassVar[Mapping[str, Option]] = {
        "inference": Option(
            "arc",
            "after a guess: only check, check forward, or maintain arc consistency",
            ("none", "forward", "arc"),
        ),
        "order": Option(
            "race",
            "of variables: declared, fewest values, fewest per failure, or the last two in turns",
            ("static", "mrv", "wdeg", "race"),
        ),
    }

    def __init__(self, inference: str = "arc", order: str = "race") -> None:
        # Importing this module compiles the solver, or loads it from the cache.
        from solvers.mac.solving import MacSolve

        self.start = partial(MacSolve, inference=inference, order=order)
        # The weaker inferences check a constraint only when nearly all its variables are assigned,
        # so they do better with global constraints decomposed.
        if inference != "arc":
            self.globals = ()

    @classmethod
    def tuning_space(cls, problems: Sequence[Any], options: Mapping[str, str]) -> TuningSpace:
        values = {}
        for name in ("order", "inference"):
            option = cls.options[name]
            present = options.get(name, option.default)
            # The choices are listed from the weakest, and the stronger ones are tried first.
            values[name] = [choice for choice in reversed(option.choices) if choice != present]
        return TuningSpace(values)

    def build(self, problem: Model) -> Any:
        return self.start(problem)

    def search(self, built: Any, limit: int) -> Answer:
        answer: Answer = built.solve(limit)
        return answer

    def search_best(self, built: Any, report: Report) -> Answer:
        answer: Answer = built.optimise(report)
        return answer
