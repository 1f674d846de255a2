"""Writing puzzles in every layout that the readers take. Each function gives a file's bytes."""

import gzip
import io
import json

import openpyxl

from solvers.problems.board import SYMBOLS


def rows(puzzle):
    size = puzzle.board.size
    return [list(puzzle.givens[start : start + size]) for start in range(0, size * size, size)]


def symbols(digits, blank):
    return [SYMBOLS[digit] if digit else blank for digit in digits]


def line(puzzle, blank):
    return "".join(symbols(puzzle.givens, blank))


def grid(puzzle, blank, between=""):
    return "\n".join(between.join(symbols(row, blank)) for row in rows(puzzle)) + "\n"


def numbers(puzzle, blank, between):
    return "".join(between.join(str(d or blank) for d in row) + "\n" for row in rows(puzzle))


def bordered(puzzle, blank):
    board, text = puzzle.board, ""
    rule = "+" + ("-" * (2 * board.box_columns + 1) + "+") * board.box_rows + "\n"
    for number, row in enumerate(rows(puzzle)):
        cells = symbols(row, blank)
        boxes = [cells[i : i + board.box_columns] for i in range(0, len(row), board.box_columns)]
        text += rule * (number % board.box_rows == 0)
        text += "| " + " | ".join(map(" ".join, boxes)) + " |\n"
    return text + rule


def table(puzzles, blank, between):
    lines = [between.join(["Id", "PUZZLE", "Level"])]
    lines += [between.join([str(n), line(p, blank), "Hard"]) for n, p in enumerate(puzzles, 1)]
    return "\n".join(lines) + "\n"


def each(write):
    return lambda puzzles, blank: "".join(write(n, p, blank) for n, p in enumerate(puzzles, 1))


TEXT = {
    "lines": each(lambda n, p, b: f"{line(p, b)}\n"),
    "lines with extras": each(lambda n, p, b: f"id{n} {line(p, b)} 7.{n} # a remark\n"),
    "count line": lambda ps, b: f"{len(ps)}\n" + "".join(f"{line(p, b)}\n" for p in ps),
    "grids": each(lambda n, p, b: f"{grid(p, b)}\n"),
    "euler": each(lambda n, p, b: f"Grid {n:02}\n{grid(p, b)}"),
    "headers": each(lambda n, p, b: f"{n} Easy (a student)\n{grid(p, b, ' ')}\n"),
    "sdk": each(lambda n, p, b: f"#ASomeone\n[Puzzle]\n{grid(p, b)}"),
    "borders": each(lambda n, p, b: f"{bordered(p, b)}\n"),
    "csv grids": each(lambda n, p, b: numbers(p, b, ",") + "\n"),
    "tsv grids": each(lambda n, p, b: numbers(p, b, "\t") + "\n"),
    "csv": lambda ps, b: table(ps, b, ","),
    "titled csv": lambda ps, b: "Sudoku puzzles;;\n;;\n" + table(ps, b, ";") + ";;\n",
    "fenced tsv": lambda ps, b: "```\n" + table(ps, b, "\t") + "```\n",
    "json strings": lambda ps, b: json.dumps({"all": [{"puzzle": line(p, b)} for p in ps]}),
    "json rows": lambda ps, b: json.dumps([{"board": rows(p)} for p in ps], indent=1),
    "json lines": each(lambda n, p, b: json.dumps({"id": n, "grid": list(p.givens)}) + "\n"),
    "xml": lambda ps, b: (
        "<opensudoku>\n" + "".join(f'<game data="{line(p, b)}"/>\n' for p in ps) + "</opensudoku>"
    ),
}
SAVES = {
    "plain": lambda text: text.encode(),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "no last newline": lambda text: text.rstrip("\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def workbook(table, write_only=False):
    book = openpyxl.Workbook(write_only=write_only)
    sheet = book.create_sheet() if write_only else book.active
    for row in table:
        sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def mangled(data, rng):
    """The same bytes after a few random cuts, copies and insertions."""
    junk = [
        *(bytes([b]) for b in b'\n\r\t ,;|"[]{}<>:#-+=09AZx.\x00\xff'),
        b"null",
        b"1e999",
        b"\n\n",
    ]
    for _ in range(rng.randint(1, 6)):
        at, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        piece = rng.choice(
            [b"", rng.choice(junk) * rng.choice([1, 1, 9]), data[other : other + 40]]
        )
        data = data[:at] + piece + data[at + rng.choice([0, 0, 1, 3, 20, 200]) :]
    return data
