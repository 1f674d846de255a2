"""What the names of columns, keys and attributes say that a field holds."""

import re
from functools import lru_cache

METADATA = ("level", "rating", "author", "id")
LEVELS = re.compile(
    r"\b(?:very |super )?(?:easy|simple|beginner|gentle|mild|medium|moderate|intermediate|tough|"
    r"hard|difficult|expert|evil|fiendish|diabolical|extreme|insane)\b",
    re.IGNORECASE,
)
RULES = ("diagonal", "windoku", "latin")  # a name says all there is to say of these
# The other kinds of grid, each with the key that spells it out.
KINDS = {"jigsaw": "regions", "killer": "cages", "kenken": "cages", "futoshiki": "less"}
KINDS |= {"adjacent": "adjacent", "model": "variables"}
# Rules that we do not have. They are known so that a puzzle is refused, not run without them.
_OTHER_RULES = (
    "antiknight antiking knight nonconsecutive consecutive disjoint hyper irregular area cage "
    "killercage thermo thermometer arrow kropki sandwich whisper renban palindrome inequality "
    "inequalities greaterthan xv sudokux xsudoku"
)
_RULE_WORDS = {*RULES, *KINDS, *_OTHER_RULES.split()} - {"model"}
_PLAIN_WORDS = "classic standard normal regular plain default sudoku rules apply none nan"
_NAMES = {
    "puzzle": "puzzle quiz quizzes question sudoku grid board problem givens mission data input "
    "cells clues start initial unsolved value",
    "solution": "solution answer solved output want got expected",
    "level": "level difficulty skill grade",
    "rating": "rating score",
    "author": "author by",
    "id": "id name number no title",
    "box": "box",
    "rules": "rule variant",
    "kind": "kind type",
    "remark": "comment description note source checksum hash move step history log hint",
}
_ROLES = {word: role for role, words in _NAMES.items() for word in words.split()}


@lru_cache(4096)
def role_of(name: str) -> str:
    """One of the roles above; "shape" for cages and the like; "flag" for a rule's name; or ""."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    if words in (["cages"], ["regions"], ["less"], ["adjacent"]):
        return "shape"
    if is_rule("".join(word for word in words if word not in ("is", "has"))):
        return "flag"
    if words == ["constraints"] or words[:1] == ["variant"] == words[:-1]:
        return "rules"
    roles = [_ROLES.get(word) or _ROLES.get(word.removesuffix("s"), "") for word in words]
    if len(words) == 2 and words[1] in ("string", "str", "text", "line", "name"):
        return roles[0] or roles[1]
    if "solution" in roles and len(words) == 2:
        return "solution"
    return roles[-1] if 0 < len(words) <= 2 else ""


def is_rule(word: str) -> bool:
    return word.lower().replace("-", "").replace("_", "").removesuffix("s") in _RULE_WORDS


def rules_in(value: object) -> list[str]:
    """The rules that a text or a list names. An object names those that are switched on."""
    if isinstance(value, dict):
        value = [name for name, is_on in value.items() if is_set(is_on)]
    text = " ".join(map(str, value)) if isinstance(value, list) else str(value or "")
    words = re.findall(r"[^\W\d][\w-]*", re.sub(r"\d+x\d+", "", text.lower()))
    return [word for word in words if word not in _PLAIN_WORDS.split()]


def is_set(value: object) -> bool:
    return bool(value) and str(value).lower() not in ("0", "0.0", "false", "no", "nan", "[]")
