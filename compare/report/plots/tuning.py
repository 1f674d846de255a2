"""The plots of a tuning: its search, and its held-out pairs."""

import html
from collections.abc import Callable

from compare.report.styles import GREY, LOOKS, Chart, axis, chart, log_axis, numbers, time_axis
from compare.runs.tuning import Aim
from compare.tuning.ledger import GIVEN, Configuration, configuration_of
from compare.tuning.stored import StoredTuning

BLUE, ORANGE, RED = LOOKS[0][0], LOOKS[1][0], LOOKS[5][0]


def _points(name: str, colour: str, symbol: str, size: int = 7) -> Chart:
    return {
        "name": name,
        "mode": "markers",
        "marker": {"color": colour, "symbol": symbol, "size": size},
        "showlegend": True,
        "hoverinfo": "text",
    }


def _rule(x: list[float], y: list[float]) -> Chart:
    line = {"color": GREY, "width": 1}
    return {"x": x, "y": y, "mode": "lines", "line": line, "hoverinfo": "skip", "showlegend": False}


def search_history(stored: StoredTuning) -> Chart:
    """The gain of each configuration in the search, in the order in which they were first tried."""
    ledger, state = stored.ledger, stored.state
    leader = ledger.leader(state.leaders)
    leaders = set(map(configuration_of, state.leaders))
    winner = configuration_of(state.winner)
    traces = {
        "dropped": _points("dropped", GREY, "circle", 6),
        "led": _points("took the lead", BLUE, "square", 8),
        "winner": _points("the winner", ORANGE, "star", 14),
        "rejected": _points("rejected or suspect", RED, "x", 8),
    }

    def fate(configuration: Configuration) -> str:
        if not ledger.is_eligible(configuration):
            return "rejected"
        if configuration == winner:
            return "winner"
        return "led" if configuration in leaders else "dropped"

    gains = [1.0]
    for number, (configuration, solver) in enumerate(stored.solvers.items()):
        instances = len(ledger.search_instances(configuration))
        if configuration == GIVEN or not instances:
            continue
        gains.append(ledger.estimated_gain(configuration, leader, state.aim or Aim.TIME))
        lines = [f"{solver.label}: {gains[-1]:.3g}, from {instances} solves"]
        lines += [f"{key}={value}" for key, value in configuration]
        trace = traces[fate(configuration)]
        trace.setdefault("x", []).append(number)
        trace.setdefault("y", []).extend(numbers(gains[-1:]))
        trace.setdefault("text", []).append("<br>".join(map(html.escape, lines)))
    count = len(stored.solvers)
    data = [_rule([0, count], [1, 1]), *(trace for trace in traces.values() if "x" in trace)]
    note = (
        "Above the line, a configuration did better than the given spec. One that was dropped "
        "early had few solves, so its gain is rough."
    )
    y = log_axis("gain in the search", gains) | {"tickformat": "~g"}
    return chart(
        "Each configuration's gain", note, data, axis("configuration", range=[0, count]), y
    )


def held_out_pairs(stored: StoredTuning, name_of: Callable[[int], str]) -> Chart:
    pairs = stored.conclusion.pairs
    # The diagonal extends far past both ends of the axes, so that it is there under any zoom.
    data = [_rule([1e-10, 1e8], [1e-10, 1e8])]
    better = [pair for pair in pairs if pair.log_gain > 0]
    others = [pair for pair in pairs if pair.log_gain <= 0]
    for own, trace in (
        (better, _points("the winner is better", BLUE, "circle")),
        (others, _points("it is not", RED, "square")),
    ):
        trace["x"] = numbers(pair.given_cost for pair in own)
        trace["y"] = numbers(pair.winner_cost for pair in own)
        texts = [f"{name_of(pair.instance.case)}, seed {pair.instance.seed}" for pair in own]
        data.append(trace | {"text": list(map(html.escape, texts))})
    what = "primal integral" if stored.state.aim is Aim.INTEGRAL else "time"
    costs = [cost for pair in pairs for cost in (pair.given_cost, pair.winner_cost)]
    note = "Each point is one problem with one seed. Below the diagonal, the winner is better."
    x, y = time_axis(f"the given spec's {what}", costs), time_axis(f"the winner's {what}", costs)
    return chart("The winner against the given spec", note, data, x, y)
