"""What the names of columns, keys and labels say that a field holds.

These are the names that are known to be harmless, and those of rules. Any other field is left over.
"""

import re
from functools import lru_cache
from typing import Any

from solvers.problems.units import RULES

Fields = dict[str, Any]

METADATA = ("level", "rating", "author", "id", "formulation")
LEVELS = re.compile(
    r"\b(?:very |super )?(?:easy|simple|beginner|gentle|mild|medium|moderate|intermediate|tough|"
    r"hard|difficult|expert|evil|fiendish|diabolical|extreme|insane)\b",
    re.IGNORECASE,
)
_NAMES = {
    "puzzle": "puzzle quiz quizzes question sudoku grid board problem givens mission data input "
    "cells clues start initial unsolved value",
    "solution": "solution answer solved output want got expected",
    "level": "level difficulty skill grade",
    "rating": "rating score",
    "author": "author by",
    "id": "id name number no title",
    "formulation": "formulation",
    "box": "box",
    "size": "size",
    "rules": "rule ruleset variant constraint",
    "kind": "kind type mode",
    "remark": "remark comment description note source checksum hash",
    "fact": "uuid url link licence license date time timestamp created updated at version seed set "
    "index unnamed shuffle count symmetry symmetric unique valid solvable completed status result "
    "message ok success fail minimal year day published timing elapsed all ambiguous",
    "play": "move step history log stat statistic state current progress user candidate stack "
    "solver algorithm method technique strategy",
}
SHAPES = ("regions", "cages", "less", "adjacent")  # the fields that spell a rule out
# The kinds of grid whose name does not say it all, each with the key that spells it out.
KINDS = {"jigsaw": "regions", "killer": "cages", "kenken": "cages", "futoshiki": "less"}
KINDS |= {"adjacent": "adjacent", "model": "variables"}
KNOWN = {*RULES, *KINDS}
_OURS = rf"(?:{'|'.join(KNOWN - {'model'})}|cage)(?!.{{0,4}}symm|-1)"  # but "latin-1" is none
# A key with one of these in it states a rule. So does one that forbids something.
OUR_WORDS = re.compile(f"{_OURS}|region|^anti|^non", re.IGNORECASE)
# Numbers and signs give a rule away by their form. Among words, only a variant's name does.
VARIANTS = re.compile(
    rf"(?<![a-z])({_OURS}|thermo|sandwich|arrow|kropki|samurai|anti.?k(?:ing|night)|disjoint|"
    r"non.?consecutive|irregular|squiggly|skyscraper|calcudoku|mathdoku|kakuro|renban|whisper|"
    r"odd.?even|even.?odd|greater.?than|(?:knight|consecutive)(?=.{,3}(?:$|sudoku|move))|"
    r"(?:hyper(?:sudoku)?|sudoku.?x|x.?sudoku|xv)(?![a-z]))",
    re.IGNORECASE,
)
_FORMS = ("string", "str", "text", "line", "name")  # as in puzzle_string
_ROLES = {word: role for role, words in _NAMES.items() for word in words.split()}


@lru_cache(4096)
def role_of(name: str) -> str:
    """One of the roles above; "shape" for cages and the like; "flag" if it names a rule; or ""."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    if OUR_WORDS.search(name) or name.lower() in SHAPES:
        return "shape" if name.lower() in SHAPES else "flag"
    words = [word for word in words if word not in ("is", "has")]
    roles = [_ROLES.get(word) or _ROLES.get(word.removesuffix("s"), "") for word in words]
    if len(words) == 2 and (words[1] in _FORMS or roles == ["rules", "kind"]):
        return roles[0] or roles[1]
    if len(words) == 2 and ("solution" in roles or roles[1] == "size"):  # a font has a size too
        return "solution" if "solution" in roles else "size" if roles[0] == "puzzle" else ""
    return "play" if roles == ["play", "puzzle"] else roles[-1] if 0 < len(words) <= 2 else ""
