"""A solver of the models "x == n", whose options make it slow, wrong or broken."""

import os
import time

seen = set()


def solve(problem, pause=0.03, style="honest", colour="red"):
    first = problem["constraints"][0]
    if not first.startswith("x == "):  # This is the warm-up.
        return None
    if first in seen:
        raise RuntimeError("this process has had the problem before")
    seen.add(first)
    number = int(first.removeprefix("x == "))
    if style == "hangs":
        time.sleep(1000)
    if style == "crashes":
        os._exit(3)
    if style == "denies":
        return None
    time.sleep(pause)
    return {"x": number + (style == "miscounts")}
