"""What the names of columns, keys and labels say that a field holds."""

import re
from functools import lru_cache

METADATA = ("level", "rating", "author", "id")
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
    "box": "box",
    "size": "size",
    "rules": "rule ruleset variant",
    "kind": "kind type mode",
    "remark": "remark comment description note source checksum hash move step history log hint "
    "state current progress user",
}
SHAPES = ("regions", "cages", "less", "adjacent")  # the fields that spell a rule out
# Most of these rules we do not have. They are known so that a puzzle is not run without them.
_RULES = (
    "diagonal windoku latin jigsaw killer kenken futoshiki adjacent antiknight antiking knight "
    "nonconsecutive consecutive disjoint disjointgroup hyper irregular cage killercage thermo "
    "thermometer arrow kropki sandwich whisper renban palindrome inequality inequalities "
    "greaterthan xv sudokux xsudoku extraregion evenodd oddeven"
)
_RULE_WORDS = set(_RULES.split())
_FORMS = ("string", "str", "text", "line", "name")  # as in puzzle_string
_ROLES = {word: role for role, words in _NAMES.items() for word in words.split()}


@lru_cache(4096)
def role_of(name: str) -> str:
    """One of the roles above; "shape" for cages and the like; "flag" for a rule's name; or ""."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    if (joined := "".join(word for word in words if word not in ("is", "has"))) in SHAPES:
        return "shape"
    if is_rule(joined) or joined == "constraints":
        return "flag" if is_rule(joined) else "rules"
    roles = [_ROLES.get(word) or _ROLES.get(word.removesuffix("s"), "") for word in words]
    if len(words) == 2 and (words[1] in _FORMS or roles == ["rules", "kind"]):
        return roles[0] or roles[1]
    if "solution" in roles and len(words) == 2:
        return "solution"
    return roles[-1] if 0 < len(words) <= 2 else ""


def is_rule(word: str) -> bool:
    return word.lower().replace("-", "").replace("_", "").removesuffix("s") in _RULE_WORDS
