"""Finds the variables whose values make up an answer to a FlatZinc file.

An answer has the variables that the file prints, and any others that its author declared.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from compare.readers.flatzinc import predicates
from compare.readers.flatzinc.lowering import INTRODUCED
from compare.readers.flatzinc.parsing import Call, ConstraintItem, Declaration, FlatZincParser, Goal
from compare.readers.streams import Unreadable
from solvers.minizinc.outputs import MAX_VALUES, TOO_MANY, Axis, Output
from solvers.problems.objective import Sense

SENSES: dict[str, Sense] = {"satisfy": "", "minimize": "minimize", "maximize": "maximize"}


class FlatOutputs:
    def __init__(self, text: str) -> None:
        self.declarations: dict[str, Declaration] = {}
        self.outputs: list[Output] = []
        # The variables that we need but the file does not print. Each maps to its length if it is
        # an array, and otherwise to None.
        self.unprinted: dict[str, int | None] = {}
        self.printed: set[str] = set()  # the names of the variables that the file prints
        self.variable_count = 0
        # This stays true if the file has only integers, Booleans and the standard predicates.
        self.is_plain = True
        goal = None
        parser = FlatZincParser(text)
        for item in parser.items():
            try:
                if goal:
                    raise ValueError("it comes after the solve item, which must be the last")
                if isinstance(item, Declaration):
                    self.declare(item)
                elif isinstance(item, ConstraintItem):
                    self.is_plain = self.is_plain and _is_standard(item.call)
                else:
                    goal = item
                    self.add_unprinted()
                    self.objective, self.is_fractional = self.objective_of(goal)
            except ValueError as error:
                name = item.call.name if isinstance(item, ConstraintItem) else item[0]
                raise Unreadable(f"{name}: {error}", parser.line) from None
        if goal is None:
            raise Unreadable("it has no solve item, so it may be cut short", parser.line)
        self.sense = SENSES[goal.sense]

    def declare(self, item: Declaration) -> None:
        if item.name in self.declarations:
            raise ValueError("it is declared twice")
        if item.is_variable and item.kind == "string":
            raise ValueError("FlatZinc has no string variables")
        named = self.names_in(item.value)
        self.declarations[item.name] = item
        if not item.is_variable:
            return
        self.is_plain = self.is_plain and item.kind not in ("float", "set")
        if item.value is None:
            self.variable_count += item.length or 1
        if item.length is None and "output_var" in item.annotations:
            self.add_output(item, [])
        elif item.length is not None and "output_array" in item.annotations:
            self.add_output(item, _axes(item))
        else:
            return
        self.printed |= {item.name, *named}

    def names_in(self, value: Any) -> list[str]:
        """The names that occur in a value. Raises ValueError if one of them is not declared."""
        if isinstance(value, Call) and value.name == "[]":
            self.declared(value.args[0])
            return []
        items = value if isinstance(value, list) else [value]
        return [self.declared(item).name for item in items if isinstance(item, str)]

    def declared(self, name: Any) -> Declaration:
        if name not in self.declarations:
            raise ValueError(f"{name} is not declared")
        return self.declarations[name]

    def add_output(self, item: Declaration, axes: list[Axis]) -> None:
        kind = item.kind if isinstance(item.kind, str) else "int"
        members = _axis(self.members_of(item.name)) if kind == "set" else []
        if (item.length or 0) > MAX_VALUES:
            raise ValueError(TOO_MANY)
        self.outputs.append(Output(item.name, kind, axes, members))

    def members_of(self, value: Any) -> range | frozenset[int]:
        """The integers that a set, or any set in an array, may contain."""
        if isinstance(value, range | frozenset):
            if value and (value.stop - value.start if isinstance(value, range) else 0) > MAX_VALUES:
                raise ValueError(TOO_MANY)
            return value
        if isinstance(value, list):
            return frozenset[int]().union(*map(self.members_of, value))
        if isinstance(value, Call) and value.name == "[]":
            return self.members_of(value.args[0])
        if not isinstance(value, str):
            raise ValueError("a set needs its possible members, as in `var set of 1..9`")
        item = self.declared(value)
        has_universe = isinstance(item.universe, range | frozenset)
        return self.members_of(item.universe if has_universe else item.value)

    def add_unprinted(self) -> None:
        for name, item in self.declarations.items():
            is_introduced = name.startswith(INTRODUCED) or "var_is_introduced" in item.annotations
            is_own = item.is_variable and item.value is None and not is_introduced
            # A variable that is defined by others cannot distinguish two solutions, and a
            # translation may have eliminated it.
            is_derived = "is_defined_var" in item.annotations and item.kind in ("int", "float")
            if is_own and not is_derived and name not in self.printed:
                self.unprinted[name] = item.length
                self.add_output(item, [] if item.length is None else [[1, item.length]])

    def objective_of(self, goal: Goal) -> tuple[Any, bool]:
        """Return the objective, and whether it is a float. The objective is a constant, or a
        variable's name with an index into its printed values.
        """
        match goal.objective:
            case None | int() | float():
                return goal.objective, isinstance(goal.objective, float)
            case str(name) if self.declared(name).length is None:
                index = 1
            case Call("[]", [str(name), int(index)]) if (
                0 < index <= (self.declared(name).length or 0)
            ):
                pass
            case _:
                raise ValueError("expected one number")
        item = self.declared(name)
        if not item.is_variable:
            constant = item.value[index - 1] if isinstance(item.value, list) else item.value
            return self.objective_of(goal._replace(objective=constant))
        if all(output.name != name for output in self.outputs):
            self.unprinted[name] = item.length
        return [name, index - 1], item.kind == "float"


def _is_standard(call: Call) -> bool:
    with suppress(ValueError):
        return bool(predicates.look_up(call.name, len(call.args)))
    return False


def _axes(item: Declaration) -> list[Axis]:
    match item.annotations["output_array"]:
        case [[*sets]] if sets and all(isinstance(each, range | frozenset) for each in sets):
            axes = list(map(_axis, sets))
            with suppress(OverflowError):
                if Output(item.name, "int", axes).length == item.length:
                    return axes
    raise ValueError("its output_array does not fit its items")


def _axis(values: Iterable[int]) -> Axis:
    if isinstance(values, range):
        return [values.start, values.stop - 1]
    return [str(value) for value in sorted(values)]
