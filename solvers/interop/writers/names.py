"""Gives a model's variables names that another file format allows."""

import re

from solvers.problems.model import Model


def allowed_names(model: Model, reserved: re.Pattern[str]) -> dict[str, str]:
    """Each variable's name in the format: its own, unless the format forbids that."""
    names = {}
    for place, name in enumerate(model.variables):
        theirs = name
        if reserved.fullmatch(name) or not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
            theirs = f"v{place}_{re.sub('[^A-Za-z0-9]', '', name)}"
            while theirs in model.variables:
                theirs += "_"
        names[name] = theirs
    return names
