"""Produces *listable domains*: those of a model, checked to be small enough to hold as lists.

This is for the solvers that store or try each value of a variable.
"""

from solvers.contract import Unsupported
from solvers.problems.declarations import MAX_DOMAIN, Domain
from solvers.problems.model import Model


def listable(model: Model) -> dict[str, Domain]:
    """The model's domains. It raises Unsupported if listing one would fill the memory."""
    for name, values in model.variables.items():
        if len(values) > MAX_DOMAIN:
            raise Unsupported(f"it lists values, and {model.shown.name(name)} has {len(values):,}")
    return model.variables
