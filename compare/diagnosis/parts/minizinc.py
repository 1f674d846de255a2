"""The parts of a MiniZinc model, or of a FlatZinc file.

A subproblem is the user's own text, with the other constraints blanked out. So it does not matter
whether a solver or the compiler finds a contradiction. A constraint is one conjunct of a constraint
item, in one iteration of the `forall`s around it. MiniZinc itself lists those iterations.
"""

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from compare.diagnosis.parts import minizinc_text
from compare.diagnosis.parts.base import (
    DeclaredDomain,
    Parts,
    Place,
    Relaxation,
    Subproblem,
    widened,
)
from compare.diagnosis.parts.minizinc_text import Span
from compare.diagnosis.parts.models import relaxation_of
from compare.errors import BadInput
from compare.readers.flatzinc import source
from compare.readers.flatzinc.compiler import CHECK_ONLY, CompilerError
from compare.readers.flatzinc.original import FlatZincOriginal, MiniZincOriginal, ZincOriginal
from compare.text import one_line
from solvers import Model
from solvers.contract import Unsupported
from solvers.minizinc.outputs import Output
from solvers.problems.showing import name_word

# MiniZinc is made to print ITERATION before the key of each iteration, and LAST_ITERATION at the
# end.
ITERATION, LAST_ITERATION = "compare-iteration:", "compare-last-iteration"
SELECTORS = "compare_selectors"
GUESSED_DOMAIN = "-1000000..1000000"
# An iteration is known by a key, which has the values of its loop variables. A loop may also run
# over decision variables, which have no value yet, and then its iterations share a key.
KEY_FUNCTIONS = """
function string: compare_key($T: compare_x) = show(compare_x);
function string: compare_key(var $T: compare_x) = "?";
"""
# This is a binary search, which gives 0 for a key that is not in the sorted list.
SEARCH_FUNCTIONS = """
function int: compare_find(string: key) = compare_find(key, 1, length(compare_keys));
function int: compare_find(string: key, int: low, int: high) =
  if low > high then 0 else
    let { int: middle = (low + high) div 2 } in
    if compare_keys[middle] = key then middle
    elseif compare_keys[middle] < key then compare_find(key, middle + 1, high)
    else compare_find(key, low, middle - 1) endif
  endif;
"""


class RestrictionKind(Enum):
    CONJUNCT = auto()
    ITEM = auto()  # a whole constraint item of FlatZinc
    DEFINITION = auto()  # the `= ...` of a variable that also has a domain
    # The objective restricts too: an assignment for which it is undefined is no solution.
    OBJECTIVE = auto()


class Restriction(NamedTuple):
    """A piece of the text that restricts the solutions."""

    file: str
    span: Span
    kind: RestrictionKind
    loops: tuple[str, ...] = ()


class DeclaredVariable(NamedTuple):
    """A variable, or a whole array of them."""

    name: str
    file: str
    domain: Span
    is_unbounded: bool  # whether it is a `var int` with no definition


Edit = tuple[str, Span, str]  # a file, a span of it, and what replaces that


class ZincParts(Parts):
    """The base class for the parts of MiniZinc and FlatZinc. The only extra is the solve item."""

    problem: ZincOriginal
    own_solver = "minizinc"
    overhead = 4000  # Each solve starts MiniZinc several times.

    def __init__(self, original: ZincOriginal, file: str) -> None:
        self.problem = original
        self.file = file
        self.texts = {name: content.decode() for name, content in original.files.items()}
        self.codes = {
            name: source.without_comments(text)
            for name, text in self.texts.items()
            if not name.endswith((".dzn", ".json"))
        }
        self.enums = set(re.findall(r"\benum\s+(\w+)", " ".join(self.codes.values())))
        self.pieces: list[Restriction] = []
        self.declarations: list[DeclaredVariable] = []
        self.solve_items: list[tuple[str, Span]] = []
        for name, code in self.codes.items():
            for start, end in source.items(code):
                self.read_item(name, minizinc_text.trimmed(code, start, end))
        # For each constraint, this has the index of its piece and the values of the piece's loop
        # variables.
        self.iterations = self.list_iterations()
        self.numbers = {each.name: number for number, each in enumerate(self.declarations)}
        super().__init__(
            original, len(self.iterations), len(self.declarations), len(self.solve_items)
        )

    def read_item(self, file: str, span: Span) -> None:
        item = self.codes[file][slice(*span)]
        if re.match(r"solve\b", item):
            self.solve_items.append((file, span))
        elif minizinc_text.CONSTRAINT.match(item):
            self.read_constraint(file, span)
        variable = minizinc_text.VARIABLE.fullmatch(self.codes[file], *span)
        if variable:
            domain = Span(*variable.span("domain"))
            is_unbounded = variable["domain"] == "int" and not variable["definition"]
            self.declarations.append(DeclaredVariable(variable["name"], file, domain, is_unbounded))

    def read_constraint(self, file: str, span: Span) -> None:
        self.pieces.append(Restriction(file, span, RestrictionKind.ITEM))

    def list_iterations(self) -> list[tuple[int, tuple[str, ...]]]:
        return [(piece, ()) for piece in range(len(self.pieces))]

    @property
    def whole(self) -> Subproblem:
        """The whole problem. Its variables are not listed for shrinking, since declarations always
        stay.
        """
        return Subproblem(self.constraints, extras=self.extras)

    def present(self, subproblem: Subproblem) -> list[int]:
        return list(self.variables)

    def place_of(self, file: str, position: int) -> Place:
        """The path and line of a position in one of the original's files. Those files have relative
        names, so their paths are worked out from the path of the user's main file.
        """
        main = self.problem.about["given"][0]
        path = self.file or main
        if file != main:
            path = os.path.normpath(Path(path).parent / os.path.relpath(file, Path(main).parent))
        return Place(path, self.texts[file].count("\n", 0, position) + 1)

    def piece_of(self, constraint: int) -> Restriction:
        return self.pieces[self.iterations[constraint][0]]

    def place(self, constraint: int) -> Place:
        piece = self.piece_of(constraint)
        return self.place_of(piece.file, piece.span.start)

    def text(self, constraint: int) -> str:
        piece = self.piece_of(constraint)
        text = self.texts[piece.file]
        start = text.rfind("\n", 0, piece.span.start) + 1
        return one_line(text[start:].partition("\n")[0], 200)

    def scope(self, constraint: int) -> Sequence[int]:
        piece = self.piece_of(constraint)
        names = source.names_in(self.codes[piece.file][slice(*piece.span)])
        return [self.numbers[name] for name in dict.fromkeys(names) if name in self.numbers]

    def name(self, variable: int) -> str:
        return self.declarations[variable].name

    def domain(self, variable: int) -> DeclaredDomain | None:
        _, file, span, _ = self.declarations[variable]
        text = " ".join(self.codes[file][slice(*span)].split())
        if not _is_a_set(text) or text in self.enums or text.replace(" ", "") == "0..1":
            return None
        return DeclaredDomain(text, self.place_of(file, span.start))

    def edited(self, edits: Sequence[Edit], more: str = "") -> dict[str, bytes]:
        """The files with these edits, and with `more` at the end of the model. The text that is not
        edited keeps its line numbers.
        """
        files = {}
        for name, text in self.texts.items():
            pieces, position = [], 0
            for _, (start, end), replacement in sorted(edit for edit in edits if edit[0] == name):
                missing_lines = text.count("\n", start, end) - replacement.count("\n")
                pieces += [text[position:start], replacement, "\n" * missing_lines]
                position = end
            pieces.append(text[position:])
            if more and name == self.problem.about["given"][0]:
                has_semicolon = self.codes[name].rstrip()[-1:] in ("", ";")
                pieces.append(f"\n{more}" if has_semicolon else f"\n;{more}")
            files[name] = "".join(pieces).encode()
        return files


class FlatZincParts(ZincParts):
    def model(self, subproblem: Subproblem) -> FlatZincOriginal:
        kept = set(subproblem.constraints)
        edits: list[Edit] = []
        for number, (file, span, _, _) in enumerate(self.pieces):
            if number not in kept:
                semicolon = self.codes[file].index(";", span.end)
                edits.append((file, Span(span.start, semicolon + 1), ""))
        for variable in subproblem.widened:
            _, file, span, _ = self.declarations[variable]
            ends = list(map(int, re.findall(r"-?\d+", self.codes[file][slice(*span)])))
            wider = widened(min(ends, default=0), max(ends, default=0))
            edits.append((file, span, f"{wider[0]}..{wider[-1]}"))
        if subproblem.extras:
            return FlatZincOriginal(self.edited(edits), self.problem.sense, self.problem.about)
        edits += [(file, span, "solve satisfy") for file, span in self.solve_items]
        about = self.problem.about | {"objective": None, "fractional": False}
        return FlatZincOriginal(self.edited(edits), "", about)


class MiniZincParts(ZincParts):
    problem: MiniZincOriginal

    def __init__(self, original: MiniZincOriginal, file: str, unrolls: bool) -> None:
        self.unrolls = unrolls
        self.output_items: list[Edit] = []
        super().__init__(original, file)
        self.rules = frozenset(
            each
            for each in self.constraints
            if self.piece_of(each).kind is not RestrictionKind.CONJUNCT
        )
        self.constraints_of: dict[int, list[int]] = defaultdict(
            list
        )  # the constraints of each piece
        for constraint, (piece, _) in enumerate(self.iterations):
            self.constraints_of[piece].append(constraint)
        self.places = [self.place_of(piece.file, piece.span.start) for piece in self.pieces]

    def read_item(self, file: str, span: Span) -> None:
        super().read_item(file, span)
        code = self.codes[file]
        if re.match(r"output\b", code[slice(*span)]):
            self.output_items.append((file, span, "output []"))
        if (file, span) in self.solve_items:
            goal = minizinc_text.OBJECTIVE.search(code, *span)
            if goal and not goal["expression"].isidentifier():
                self.pieces.append(
                    Restriction(file, Span(*goal.span("expression")), RestrictionKind.OBJECTIVE)
                )
        variable = minizinc_text.VARIABLE.fullmatch(code, *span)
        if not (variable and variable["definition"] and _is_a_set(variable["domain"])):
            return
        # Without its definition, an array of `int` indexes would have no size.
        if not re.search(r"\bint\b", variable["indexes"] or ""):
            definition = Span(*variable.span("definition"))
            self.pieces.append(Restriction(file, definition, RestrictionKind.DEFINITION))

    def read_constraint(self, file: str, span: Span) -> None:
        code = self.codes[file]
        if source.draws_random_numbers(code[slice(*span)]):
            raise BadInput(
                f"{self.place_of(file, span.start)}: this constraint draws random numbers, which "
                "would change when others are left out; draw them in a declaration"
            )
        keyword = minizinc_text.CONSTRAINT.match(code, *span)
        assert keyword
        for conjunct in minizinc_text.conjuncts(code, Span(keyword.end(), span.end)):
            loops = conjunct.loops if self.unrolls else ()
            self.pieces.append(Restriction(file, conjunct.span, RestrictionKind.CONJUNCT, loops))

    def list_iterations(self) -> list[tuple[int, tuple[str, ...]]]:
        """List the iterations of each piece, by having MiniZinc run the loops with a `trace` in
        place of each conjunct. If that fails, each conjunct counts as one constraint.
        """
        iterations = {
            (number, ()): None for number, piece in enumerate(self.pieces) if not piece.loops
        }
        listed = self.traced() if len(iterations) < len(self.pieces) else []
        if LAST_ITERATION not in listed:
            self.pieces = [piece._replace(loops=()) for piece in self.pieces]
            return super().list_iterations()
        keys = [
            line.removeprefix(ITERATION).split("\t")
            for line in listed
            if line.startswith(ITERATION)
        ]
        every = [*iterations, *((int(piece), tuple(values)) for piece, *values in keys)]
        return sorted(dict.fromkeys(every), key=lambda iteration: iteration[0])

    def traced(self) -> list[str]:
        def trace(number: int) -> str | None:
            if not self.pieces[number].loops:
                return None
            return f'trace_stdout("{ITERATION}" ++ {self.key_expression(number)})'

        listing = self.rewritten(Subproblem(()), trace, KEY_FUNCTIONS)
        last = f'constraint trace_stdout("{LAST_ITERATION}");'
        try:
            with listing.compiler() as compiler:
                options = [*compiler.our_library(), *CHECK_ONLY]
                messages = list(compiler.messages(options, last=last))
        except CompilerError:
            return []
        return [str(message["message"]) for message in messages if message["type"] == "trace"]

    def key_expression(self, piece: int) -> str:
        values = [f"compare_key({name})" for name in self.pieces[piece].loops]
        return rf'join("\t", ["{piece}", {", ".join(values)}])' if values else f'"{piece}"'

    def key(self, constraint: int) -> str:
        piece, values = self.iterations[constraint]
        return "\t".join([str(piece), *values])

    def place(self, constraint: int) -> Place:
        return self.places[self.iterations[constraint][0]]

    def meaning(self, constraint: int) -> str:
        piece, (_, values) = self.piece_of(constraint), self.iterations[constraint]
        if piece.kind is not RestrictionKind.CONJUNCT:
            return ""
        pairs = [f"{name}={value}" for name, value in zip(piece.loops, values, strict=True)]
        if pairs:
            return f"for {', '.join(pairs)}"
        words = " ".join(self.codes[piece.file][slice(*piece.span)].split())
        return "" if f"constraint {words};" in self.text(constraint) else words

    def scope(self, constraint: int) -> Sequence[int]:
        """The variables of a constraint. For a definition, they include the defined variable."""
        piece = self.piece_of(constraint)
        scope = list(super().scope(constraint))
        if piece.kind is RestrictionKind.DEFINITION:
            earlier = [
                number
                for number, each in enumerate(self.declarations)
                if each.file == piece.file and each.domain.start < piece.span.start
            ]
            scope.insert(0, earlier[-1])
        return scope

    def source_of(self, piece: Restriction) -> str:
        return self.texts[piece.file][slice(*piece.span)]

    def rewritten(
        self,
        subproblem: Subproblem,
        conjunct: Callable[[int], str | None],
        more: str = "",
        for_unbounded: str = "int",
    ) -> MiniZincOriginal:
        """The model of a subproblem, in which the text of each conjunct is replaced by
        `conjunct(number)`, or by `true` if that is None. The other pieces stay only if the
        subproblem has them. `for_unbounded` is the domain of the variables that are declared with
        none.
        """
        kept = {self.iterations[each][0] for each in subproblem.constraints}
        edits = list(self.output_items)
        for number, piece in enumerate(self.pieces):
            if piece.kind is RestrictionKind.CONJUNCT:
                edits.append((piece.file, piece.span, conjunct(number) or "true"))
            elif piece.kind is RestrictionKind.DEFINITION and number not in kept:
                edits.append((piece.file, piece.span, ""))
            elif (
                piece.kind is RestrictionKind.OBJECTIVE and number in kept and not subproblem.extras
            ):
                more += f"constraint ({self.source_of(piece)}) = ({self.source_of(piece)});\n"
        for variable in subproblem.widened:
            _, file, span, _ = self.declarations[variable]
            values = self.codes[file][slice(*span)]
            margin = f"card({values}) + 100"
            edits.append((file, span, f"(min({values}) - ({margin}))..(max({values}) + {margin})"))
        if subproblem.extras:
            return MiniZincOriginal(
                self.edited(edits, more), self.problem.sense, self.problem.about
            )
        edits += [(file, span, "solve satisfy") for file, span in self.solve_items]
        # An unbounded variable leaves a model without a translation, even if nothing uses it.
        uses = _count_names(self.edited(edits, more))
        for name, file, span, is_unbounded in self.declarations:
            if is_unbounded:
                edits.append((file, span, for_unbounded if uses[name] > 1 else "0..0"))
        about = self.problem.about | {"fractional": False}
        return MiniZincOriginal(self.edited(edits, more), "", about)

    def model(self, subproblem: Subproblem) -> MiniZincOriginal:
        kept = set(subproblem.constraints)
        keys: list[str] = []  # the keys of the kept iterations, in loops that are only partly kept

        def conjunct(number: int) -> str | None:
            iterations = [each for each in self.constraints_of[number] if each in kept]
            text = self.source_of(self.pieces[number])
            if len(iterations) in (0, len(self.constraints_of[number])):
                return text if iterations else None
            keys.extend(map(self.key, iterations))
            return f"if compare_find({self.key_expression(number)}) > 0 then {text} else true endif"

        replacements = {number: conjunct(number) for number in range(len(self.pieces))}
        return self.rewritten(subproblem, replacements.get, _key_search(keys) if keys else "")

    def with_selectors(
        self, constraints: Sequence[int], for_unbounded: str = "int"
    ) -> tuple[Model, dict[int, str]]:
        """Translate some constraints so that each conjunct has to hold only if its selector is 1.
        Returns the model and the name of each selector. Raises Unsupported if there is no
        translation.
        """
        optional = sorted(set(constraints) - self.rules, key=self.key)
        pieces = {self.iterations[each][0] for each in optional}

        def conjunct(number: int) -> str | None:
            if number not in pieces:
                return None
            found = f"compare_find({self.key_expression(number)})"
            implication = f"{SELECTORS}[{found}] -> ({self.source_of(self.pieces[number])})"
            return f"if {found} > 0 then {implication} else true endif"

        more = _key_search([self.key(each) for each in optional])
        more += f"array[1..{len(optional)}] of var bool: {SELECTORS};\n"
        original = self.rewritten(Subproblem(constraints), conjunct, more, for_unbounded)
        selectors = Output(SELECTORS, "bool", [[1, len(optional)]])
        original.about["outputs"] = [*original.about["outputs"], asdict(selectors)]
        model = original.as_model()
        names = [model.shown.variables.get(name_word(label)) for label in selectors.labels()]
        if None in names:
            raise Unsupported("its declarations have no solution")
        return model, dict(zip(optional, map(str, names), strict=True))

    def relaxation(self, constraints: Sequence[int]) -> Relaxation | None:
        """These constraints with selectors. An unbounded variable gets a guessed domain, which is
        safe because the result is used only to find cores, and those are checked.
        """
        try:
            return relaxation_of(*self.with_selectors(constraints, GUESSED_DOMAIN))
        except Unsupported:  # For example, some global constraints cannot be made conditional.
            return None


def _count_names(files: dict[str, bytes]) -> Counter[str]:
    """How often each name occurs outside comments. Strings are searched only in JSON data, where a
    name is written as a string.
    """
    uses: Counter[str] = Counter()
    for name, content in files.items():
        text = content.decode()
        uses.update(source.names_in(text if name.endswith(".json") else source.masked(text)))
    return uses


def _is_a_set(domain: str) -> bool:
    """Whether the domain of a variable is a set of integers, and not just a type such as `int`."""
    return not re.match(r"(int|bool|float|set|opt|tuple|record)\b|.*\d\.\d", domain)


def _key_search(keys: Sequence[str]) -> str:
    listed = json.dumps(sorted(keys), ensure_ascii=False)
    return f"array[int] of string: compare_keys = {listed};{KEY_FUNCTIONS}{SEARCH_FUNCTIONS}"
