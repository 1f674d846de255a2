"""The plot that leads the page of a gate or a history. It shows the verdict's own ratios."""

import math

from compare.regression.judgement import Judgement
from compare.regression.ratios import CONFIDENCE, Speed
from compare.report.plots.timeline import by_commit
from compare.report.styles import GREY, LOOKS, Chart, axis, chart, error_bars, numbers, rows_axis

# The axis shows no ratio below this, because the interval of a total can reach down to 0.
LEAST_SHOWN = 0.001


def plots_of(judgement: Judgement) -> list[Chart]:
    if judgement.steps:
        return [by_commit(judgement.timeline)]
    if len(judgement.speeds) != 1:
        return []
    speed = judgement.speeds[0].estimate.speed
    return [_ratios(speed, judgement.threshold, judgement.run.noun)]


def _ratios(speed: Speed, threshold: float, noun: str) -> Chart:
    """The typical and the total ratio with their intervals, over a band for the threshold."""
    ratios = [speed.typical, speed.total]
    values = [ratio.value for ratio in ratios]
    lows = [max(ratio.low, min(ratio.value, LEAST_SHOWN)) for ratio in ratios]
    highs = [ratio.high for ratio in ratios]
    colour, _ = LOOKS[0]
    trace = {
        "x": numbers(values),
        "y": [0, 1],
        "mode": "markers",
        "marker": {"color": colour, "size": 9},
        "error_x": error_bars(values, lows, highs, colour),
        "hovertext": list(map(str, ratios)),
        "hoverinfo": "text",
    }

    # The range of a logarithmic axis is given in powers of ten.
    most = 1 + threshold / 100
    left = math.log10(min(1 / most, *lows))
    right = math.log10(max(most, *highs))
    room = max((right - left) / 10, 0.002)
    x = axis("new time over old", type="log", range=[left - room, right + room])
    x |= {
        "tickformat": ".3~r",
        "ticksuffix": "\N{MULTIPLICATION SIGN}",
        "minorloglabels": "complete",
    }
    y, height = rows_axis([f"typical {noun}", "total"], 44)

    bars = f"{CONFIDENCE:.0%} intervals"
    if speed.is_coarse:
        bars = "the margins of a coarse comparison"
    note = f"Left is faster. Bars are {bars}. The band is the threshold of {threshold:g}%."
    figure = chart("New time over old", note, [trace], x, y, height, legend=False)
    upright = {"y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
    band = {"type": "rect", "x0": 1 / most, "x1": most, "fillcolor": GREY, "opacity": 0.2}
    no_change = {"type": "line", "x0": 1, "x1": 1, "line": {"color": GREY, "width": 1}}
    figure["layout"]["shapes"] = [band | upright | {"line": {"width": 0}}, no_change | upright]
    return figure
