"""The names of the fields that compare knows, in columns, keys and labels.

The names are listed in a fixed table. Any other name is unknown, and its meaning is never guessed.
"""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import Any

from solvers.problems.units import RULES

Fields = dict[str, Any]


class Role(Enum):
    """What a field holds."""

    PUZZLE = auto()
    SOLUTION = auto()
    LEVEL = auto()
    RATING = auto()
    AUTHOR = auto()
    ID = auto()
    FORMULATION = auto()
    BOX = auto()
    SIZE = auto()
    RULES = auto()  # Names of rules. One that compare does not have is an error.
    KIND = auto()  # Names of rules. Any other value becomes a leftover.
    SWITCH = auto()  # The field is named after a rule, as in "diagonal": true.
    RULE_DATA = auto()  # The cages, regions or signs themselves.
    GROUP = auto()  # More fields, or a collection of puzzles.
    REMARK = auto()  # Free text.
    FACT = auto()  # A date, a count or an address.
    PLAY = auto()  # The moves or the state of a game.
    UNKNOWN = auto()

    __hash__ = object.__hash__  # Enum's own hash is slow, and a role is looked up for every field.


# The fields that are kept with a puzzle, and the attribute of `Entry` that holds each.
METADATA = {
    Role.LEVEL: "level",
    Role.RATING: "rating",
    Role.AUTHOR: "author",
    Role.ID: "id",
    Role.FORMULATION: "formulation",
}
RULE_DATA = ("regions", "cages", "less", "adjacent")
# These kinds of problem need data besides their name. Each maps to the key that holds the data.
DATA_OF_KIND = {
    "jigsaw": "regions",
    "killer": "cages",
    "kenken": "cages",
    "futoshiki": "less",
    "adjacent": "adjacent",
    "model": "variables",
}
KNOWN_RULES = frozenset([*RULES, *DATA_OF_KIND])
LEVEL_NAME = re.compile(
    r"\b(?:very |super )?(?:easy|simple|beginner|gentle|mild|medium|moderate|intermediate|tough|"
    r"hard|difficult|expert|evil|fiendish|diabolical|extreme|insane)\b",
    re.IGNORECASE,
)

_WORDS_OF_ROLE = {
    Role.PUZZLE: "puzzle quiz quizzes question sudoku grid board problem givens mission data input "
    "in cells clues start initial unsolved value",
    Role.SOLUTION: "solution answer solved output out want got expected",
    Role.LEVEL: "level difficulty skill grade",
    Role.RATING: "rating score",
    Role.AUTHOR: "author by",
    Role.ID: "id name number no title",
    Role.FORMULATION: "formulation",
    Role.BOX: "box",
    Role.SIZE: "size",
    Role.RULES: "rule ruleset variant constraint",
    Role.KIND: "kind type mode",
    Role.GROUP: "meta metadata info option setting all item list row record result game folder "
    "opensudoku",
    Role.REMARK: "remark comment description note source checksum hash",
    Role.FACT: "uuid url link licence license date time timestamp created updated at version seed "
    "set index unnamed shuffle sense count num range symmetry symmetric unique valid status "
    "message year published elapsed iteration guesses backtrack",
    Role.PLAY: "move step history log stat statistic state current progress candidate command "
    "stack",
}
_ROLE_OF_WORD = {word: role for role, words in _WORDS_OF_ROLE.items() for word in words.split()}
_QQWING_COLUMNS = (
    "Singles",
    "Hidden Singles",
    "Naked Pairs",
    "Hidden Pairs",
    "Pointing Pairs/Triples",
    "Box/Line Intersections",
    "Time (milliseconds)",
)
# These words are ignored within a longer name, as in puzzle_string, author_name and is_unique.
_FILLERS = ("is", "has", "string", "str", "text", "name")


@lru_cache(4096)
def role_of(name: str) -> Role:
    """The role of a field's name. A name of several words, such as puzzle_id, has a role only if
    each word is known.
    """
    if name.lower() in RULE_DATA:
        return Role.RULE_DATA
    if rule_named_by(name):
        return Role.SWITCH
    words = _words(name)
    if not words or name in _QQWING_COLUMNS:
        return Role.FACT
    roles = [_role_of_word(word) for word in words]
    if Role.UNKNOWN in roles:
        return Role.UNKNOWN
    if len(roles) == 1:
        return roles[0]
    if Role.RULES in roles or Role.KIND in roles:
        return Role.RULES if roles[-1] is Role.RULES else Role.KIND
    if Role.SIZE in roles:
        return Role.SIZE if roles == [Role.PUZZLE, Role.SIZE] else Role.UNKNOWN
    # A name such as solved_board or current_board does not name a puzzle, despite its last word.
    for role in (Role.SOLUTION, Role.PLAY):
        if role in roles:
            return role
    return roles[-1]


@lru_cache(4096)
def rule_named_by(name: str) -> str:
    """The known rule that a name such as "isDiagonal" or "killer_puzzles" mentions, or else ""."""
    words = [word for word in _words(name) if _role_of_word(word) is not Role.PUZZLE]
    if len(words) == 1 and words[0] in KNOWN_RULES and words[0] != "model":
        return words[0]
    return ""


def promises_puzzle(name: str) -> bool:
    """Whether a field of this name must hold a puzzle. One named "data" or "clues" need not."""
    return name.lower() in ("puzzle", "sudoku", "quiz", "grid", "board")


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    words = re.findall(r"[^\W\d_]+", spaced.lower())
    return [word for word in words if word not in _FILLERS] or words[-1:]


def _role_of_word(word: str) -> Role:
    # A level's name counts as a group, since puzzles are often grouped by level.
    if LEVEL_NAME.fullmatch(word):
        return Role.GROUP
    return _ROLE_OF_WORD.get(word) or _ROLE_OF_WORD.get(word.removesuffix("s"), Role.UNKNOWN)
