"""Gets the models that a user's code builds with another library, and translates them.

Models are recognised by their class names and read through their attributes, so that a process
imports only the library that it needs.
"""

_LIBRARIES = {  # the library of each model class, by the names of its package and class
    ("solvers", "Model"): "compare",
    ("constraint", "Problem"): "python-constraint",
    ("ortools", "CpModel"): "cp-sat",
    ("cpmpy", "Model"): "cpmpy",
}


def library_of(thing: object) -> str:
    """The library of which this is a model, or "" if it is no model."""
    for cls in type(thing).__mro__:
        name = cls.__module__.partition(".")[0], cls.__name__
        if name in _LIBRARIES:
            return _LIBRARIES[name]
    return ""
