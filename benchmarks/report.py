"""How long a report takes to build and to open: the default run's, and the largest.

    python benchmarks/report.py [PYTHON]

PYTHON is the interpreter of another installed compare, which then takes turns with this one.
"""

import shutil
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from common import scratch
from playwright.sync_api import Browser, sync_playwright

BUILDS, OPENINGS = 5, 3
QUIET = ["--disable-background-networking", "--disable-component-update"]
RUNS = {
    "200 x 4": "--set 17hint --timeout 0.2",  # the limit only shortens the wait for this folder
    "49,158 x 4": "--set 17hint-all --all --solver bitboard --solver mrv --solver dlx"
    " --solver tuples",
}


def seconds_for(python: str, *words: str) -> float:
    start = time.perf_counter()
    subprocess.run(
        [python, "-m", "compare", *words],
        check=True,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    return time.perf_counter() - start


def opening(browser: Browser, report: Path) -> dict[str, float]:
    page, start = browser.new_page(), time.perf_counter()
    page.goto(report.absolute().as_uri(), wait_until="commit")
    page.wait_for_function("() => document.body?.dataset.drawn")
    drawn = time.perf_counter() - start
    painted = page.evaluate("performance.getEntriesByType('paint').at(-1).startTime") / 1e3
    page.close()
    return {
        "first text, s": painted,
        "last plot, s": drawn,
        "size, MB": report.stat().st_size / 1e6,
    }


def measure(browser: Browser, name: str, pythons: dict[str, str]) -> None:
    samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for side, python in pythons.items():
        shutil.rmtree(side, ignore_errors=True)
        seconds_for(python, "run", *RUNS[name].split(), "--out", side)
    for _ in range(BUILDS):
        for side, python in pythons.items():
            samples["compare report, s"][side].append(seconds_for(python, "report", side))
    for _ in range(OPENINGS):
        for side in pythons:
            for what, value in opening(browser, Path(side, "report.html")).items():
                samples[what][side].append(value)
    for what, sides in samples.items():
        this, *others = map(median, sides.values())
        beside = "".join(f"   other {other:5.2f}   ratio {this / other:.2f}" for other in others)
        print(f"{name:12}{what:19}{this:5.2f}{beside}", flush=True)


if __name__ == "__main__":
    given = [sys.executable, *(str(Path(word).absolute()) for word in sys.argv[1:2])]
    with scratch(), sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        for size in RUNS:
            measure(chromium, size, dict(zip(("this", "other"), given, strict=False)))
