"""Each library's default model beside the textbook one, and the speed of tuples."""

from common import scratch

import compare
from compare.text import duration


def duel(default: str, textbook: str, sample: int, timeout: float) -> None:
    run = compare.run("17hint", [], [default, textbook], sample=sample, timeout=timeout, jobs=1)
    ours, theirs = (
        run.summary.set_index("solver").to_dict("index")[name] for name in (default, textbook)
    )
    print(f"{default} against {textbook}, {sample} puzzles, limit {timeout} s:")
    for name in ("median_s", "mean_s"):
        times = f"{duration(ours[name])} and {duration(theirs[name])}"
        print(f"  {name[:-2]} {times}: {theirs[name] / ours[name]:.2f} times as fast")
    print(
        f"  timeouts {ours['timeout']} and {theirs['timeout']}; worst {duration(ours['worst_s'])}"
    )


if __name__ == "__main__":
    with scratch():
        duel("cpsat", "cpsat:model=alldiff,workers=0,tuned=false", 1000, 10)
        duel("python-constraint", "python-constraint:model=textbook", 100, 10)
        for name in ("17hint", "16x16"):
            times = compare.run(name, [], "tuples", all=True, jobs=1).results["wall_s"]
            print(f"tuples on {name}: mean {duration(times.mean())}, worst {duration(times.max())}")
