"""Writes a problem as a file in its own language, without its user's names, comments or paths.

The problem's numbers and structure stay, since the solver's fault depends on them.
"""

import copy
import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import indent, tostring

from compare.diagnosis.parts.models import as_proto
from compare.diagnosis.parts.python_constraint import ask_script
from compare.readers import Reader
from compare.readers.cp_sat.original import PROTO, CpSatOriginal
from compare.readers.dimacs import DimacsModel
from compare.readers.flatzinc import source
from compare.readers.flatzinc.original import ZincOriginal
from compare.readers.python_constraint import PythonConstraintOriginal
from compare.readers.scripts import read_models
from compare.readers.xcsp3.constraints import FORMS
from compare.readers.xcsp3.operators import ARITIES
from compare.readers.xcsp3.original import FILE, Xcsp3Original
from compare.readers.xcsp3.outline import outline
from solvers import Model, Problem
from solvers.interop.writers import minizinc
from solvers.interop.writers.dimacs import to_dimacs
from solvers.interop.writers.xcsp3 import to_xcsp3
from solvers.problems.expression import substituted

XCSP3_WORDS = {*ARITIES, "in", "notin", "set", "others", "infinity"}
_ZINC_NAME = re.compile(r"'[^'\n]*'|(?<![\w$])[^\W\d]\w*")
_ZINC_INCLUDE = 'include "'
# The parameters of CP-SAT that hold a text of the user's, and make no difference to its search.
_PRIVATE_PARAMETERS = ("name", "log_prefix")
_ZINC_DEFINITION = re.compile(
    r"""(?:predicate|test|annotation)\s+(\w+) | function\b[^:]*:\s*(\w+)
    | (?!constraint\b|solve\b|include\b|enum\b) (?:[^:=]*:\s*)? (\w+) \s* (?:::|=|\Z)""",
    re.VERBOSE,
)


class ProblemFile(NamedTuple):
    """The text of a file, and the problem that is read from it."""

    suffix: str
    text: str
    problem: Problem


def anonymous_files(problem: Problem, folder: Path) -> Iterator[ProblemFile]:
    """The ways to write a problem, best first. A file that has to be run is put in `folder`."""
    if isinstance(problem, CpSatOriginal):
        yield _cp_sat_file(problem.proto, problem.about["parameters"])
    elif isinstance(problem, ZincOriginal):
        suffix = Path(problem.about["given"][0]).suffix
        for text in _renamed_zinc(problem):
            yield _read(suffix, text)
    elif isinstance(problem, Xcsp3Original):
        yield _read(".xml", _renamed_xcsp3(problem))
    elif isinstance(problem, PythonConstraintOriginal) and problem.has_code:
        script = folder / "problem.py"
        script.write_bytes(ask_script(problem, "anonymise"))
        ((entry,),) = read_models([str(script)], lambda text: None).values()
        yield ProblemFile(".py", script.read_text(), entry.puzzle)
    elif isinstance(problem, DimacsModel):
        lines = to_dimacs(problem.trees, is_graph=bool(problem.sense))
        yield _read(".col" if problem.sense else ".cnf", "\n".join([*lines, ""]))
    elif problem.variant:
        yield ProblemFile(".json", f"{json.dumps(problem.variant.as_json())}\n", problem)
    else:
        model = _renamed_model(problem.as_model())
        yield ProblemFile(".json", f"{json.dumps(model.as_json(), indent=2)}\n", model)


def translated_file(problem: Problem, language: str) -> ProblemFile | None:
    """A problem written in another language, or None if we have no writer for that language."""
    model = _renamed_model(problem.as_model())
    if language == CpSatOriginal.LANGUAGE:
        return _cp_sat_file(as_proto(model)[0], {})
    if language == "minizinc":
        return _read(".mzn", minizinc.to_minizinc(model))
    if language == Xcsp3Original.LANGUAGE:
        return _read(".xml", to_xcsp3(model))
    return None


def _read(suffix: str, text: str) -> ProblemFile:
    with tempfile.TemporaryDirectory(prefix="compare-") as folder:
        path = Path(folder, f"problem{suffix}")
        path.write_text(text, "utf-8")
        (entry,) = Reader(lambda text: None).read(path)
    return ProblemFile(suffix, text, entry.puzzle)


def _renamed_model(model: Model) -> Model:
    names = {name: f"v{number}" for number, name in enumerate(model.variables, 1)}
    objective = substituted(model.objective.tree, names) if model.objective else None
    return Model(
        {names[name]: domain for name, domain in model.variables.items()},
        [substituted(tree, names) for tree in model.trees],
        minimize=objective if model.sense == "minimize" else None,
        maximize=objective if model.sense == "maximize" else None,
        helpers=[names[name] for name in model.helpers],
    )


def _cp_sat_file(given: Any, parameters: dict[str, str]) -> ProblemFile:
    proto = copy.deepcopy(given)
    proto.ClearField("name")
    for constraint in proto.constraints:
        constraint.ClearField("name")
    for number, variable in enumerate(proto.variables, 1):
        variable.name = f"v{number}"
    kept = {key: text for key, text in parameters.items() if key not in _PRIVATE_PARAMETERS}
    original = CpSatOriginal.of({PROTO: proto.SerializeToString()}, {"parameters": kept})
    return ProblemFile(".pb.txt", str(proto), original)


def _renamed_xcsp3(original: Xcsp3Original) -> str:
    root = outline(original.files[FILE].decode(), FORMS)
    declared = original.instance.declared
    users = {*declared.by_id, *declared.symbols}
    names: dict[str, str] = {}

    def renamed(word: re.Match[str]) -> str:
        is_called = word.string.startswith("(", word.end())
        if word[0] in XCSP3_WORDS and (is_called or word[0] not in users):
            return word[0]
        return names.setdefault(word[0], f"v{len(names) + 1}")

    def rename(text: str) -> str:
        return re.sub(r"(?<![\w*])[A-Za-z_]\w*", renamed, text)

    for annotations in root.findall("annotations"):
        root.remove(annotations)
    for element in root.iter():
        element.text = rename(element.text or "")
        for key, value in list(element.items()):
            if key in ("id", "as", "for"):
                element.set(key, rename(value))
            elif key in ("note", "class") or key.startswith(("xmlns", "xsi:")):
                del element.attrib[key]
    indent(root)
    return f"{tostring(root, 'unicode')}\n"


def _renamed_zinc(original: ZincOriginal) -> Iterator[str]:
    """Yield the model, its data and its own included files as one text, with new names. The first
    text lacks the items that nothing uses, and the second has them all. Nothing is yielded if there
    is data in JSON, which cannot be made part of a model.
    """
    if any(name.endswith(".json") for name in original.files):
        return
    own_files = {Path(name).name for name in original.files}
    items = []
    for content in original.files.values():
        text = content.decode()
        code = source.without_comments(text)
        for start, end in source.items(code):
            item = re.sub(r'" *"', '""', " ".join(code[start:end].split()))
            include = next(source.includes(text[start:end]), None)
            if include and Path(include.file).name not in own_files:
                items.append(f'include "{include.file}"')
            elif not (include or re.fullmatch(r"|output\b.*|constraint true", item)):
                items.append(item)
    for kept in dict.fromkeys([_used_items(items), tuple(items)]):
        yield _with_new_names(kept)


def _used_items(items: list[str]) -> tuple[str, ...]:
    """Leave out the declarations and assignments of names that no other item uses, directly or
    indirectly.
    """
    defined = {}
    for item in items:
        definition = _ZINC_DEFINITION.match(item)
        # The assignment of an enum is always kept, since it also defines the names of the members.
        if definition and not re.search(r"=\s*\{\s*[A-Za-z']", item):
            defined[item] = definition[definition.lastindex or 0]
    kept = {item for item in items if item not in defined}
    while True:
        names = {name for item in kept for name in source.names_in(item)}
        more = {item for item, name in defined.items() if name in names} - kept
        if not more:
            return tuple(item for item in items if item in kept)
        kept |= more


def _with_new_names(items: tuple[str, ...]) -> str:
    """Join the items into one text, with new names. MiniZinc's own words keep their names, and so
    do the functions that the user has not defined.
    """
    declared = _declared_names([item for item in items if not item.startswith(_ZINC_INCLUDE)])
    names: dict[str, str] = {}

    def renamed(word: re.Match[str]) -> str:
        is_called = word.string[word.end() : word.end() + 2].lstrip().startswith("(")
        is_minizincs = is_called or minizinc.RESERVED.fullmatch(word[0]) or word[0] == "_"
        if is_minizincs and word[0] not in declared:
            return word[0]
        return names.setdefault(word[0].strip("'"), f"v{len(names) + 1}")

    lines = [
        each if each.startswith(_ZINC_INCLUDE) else _ZINC_NAME.sub(renamed, each) for each in items
    ]
    return "".join(f"{line};\n" for line in lines)


def _declared_names(items: list[str]) -> set[str]:
    """The names that a model declares, which may look like calls or like MiniZinc's own words."""
    code = " ; ".join(items)
    name = f"({_ZINC_NAME.pattern})"
    declared = set(re.findall(rf"(?<!:):\s*{name}", code))
    declared |= set(re.findall(rf"\b(?:predicate|test|annotation|enum)\s+{name}", code))
    declared |= set(re.findall(r"(\w+)\s+in\b", code)) - {"true", "false", "endif", "not"}
    # An enum's assignment, which may be in the data, declares names too. Some of those are
    # constructors, which look like calls.
    enums = re.findall(rf"\benum\s+{name}", code)
    for item in items:
        assignment = re.match(rf"(?:enum\s+)?{name}\s*=(.*)", item)
        if assignment and assignment[1] in enums:
            declared |= set(_ZINC_NAME.findall(assignment[2])) - {"anon_enum", "_"}
    return declared
