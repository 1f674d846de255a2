"""Domains for the solvers that hold or try each value of a variable."""

from solvers.contract import Unsupported
from solvers.problems.declarations import MAX_DOMAIN, Domain
from solvers.problems.model import Model


def listable(model: Model) -> dict[str, Domain]:
    """Its domains, if none is a range whose values would fill the memory."""
    for name, values in model.variables.items():
        if len(values) > MAX_DOMAIN:
            raise Unsupported(f"it lists values, and {model.shown.name(name)} has {len(values):,}")
    return model.variables
