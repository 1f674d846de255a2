"""The command line and `import compare` take the same arguments."""

import inspect
import pydoc
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer.main
from helpers import EASY, MEDIUM

import compare
from compare.cli import app
from compare.puzzles.choice import Selection

COMMANDS = typer.main.get_command(app).commands
SETS = COMMANDS["sets"].commands

# The flags that have no keyword of their name, and what Python has in their place.
OTHERWISE = {
    "solve": {"words"},  # puzzle
    "run": {"verbose"},  # an argument of the result's `text`
    "tune": {"format", "verbose"},
    "diff": {"format", "verbose"},
    "why": {"format", "words"},
    "fuzz": {"kind"},  # kinds
    "gate": {"format", "junit", "verbose"},  # methods of the result
    "history": {"format", "junit", "verbose"},
    "check": {"format", "junit", "verbose"},
}


def flags_of(command):
    return {parameter.name for parameter in command.params}


def keywords_of(function):
    return set(inspect.signature(function).parameters)


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - {"sets", "report"}))
def test_each_flag_is_a_keyword_of_the_function_with_its_commands_name(name):
    lacking = flags_of(COMMANDS[name]) - keywords_of(getattr(compare, name))
    assert lacking == OTHERWISE.get(name, set())


@pytest.mark.parametrize("name", SETS)
def test_so_is_each_flag_of_sets(name):
    assert flags_of(SETS[name]) == keywords_of(getattr(compare.sets, name))


def test_the_commands_that_read_problems_have_the_flags_that_suit_them():
    every = {field.name for field in fields(Selection)} - {"puzzles"}
    for name in ("run", "gate", "history"):
        assert every <= flags_of(COMMANDS[name])
    assert every - flags_of(COMMANDS["solve"]) == {"sample", "all", "seed", "shuffle"}
    assert every - flags_of(SETS["show"]) == {"all", "shuffle"}
    assert every - keywords_of(compare.load_puzzles) == {"all", "shuffle"}


def test_help_in_python_lists_every_argument():
    text = pydoc.render_doc(compare.run, renderer=pydoc.plaintext)
    assert {name for name in flags_of(COMMANDS["run"]) if f"{name}: " not in text} == {"verbose"}
    assert "timeout: float = 10.0" in text


def test_values_of_numpy_pandas_and_pathlib_are_taken():
    Path("mine.txt").write_text(f"{EASY}\n{MEDIUM}\n")
    for files in (Path("mine.txt"), np.array(["mine.txt"]), pd.Series(["mine.txt"])):
        for index in (np.int64(2), 2.0):
            table = compare.load_puzzles(files=files, index=index, skip_bad=np.True_, level=None)
            assert table["puzzle"].tolist() == [MEDIUM]


def test_sets_from_python():
    assert compare.sets.show("graded", index=2) == f"{MEDIUM}\n"
    assert '"level":"medium"' in compare.sets.show("graded", index=2, format="json")
    with pytest.raises(compare.BadInput, match="format cannot be 'yaml'"):
        compare.sets.show("graded", format="yaml")
    assert compare.sets.fetch("edge") == [compare.sets.catalogue()["edge"].path]
    assert compare.sets.generate(count=1, out="new.txt") == f"{EASY}\n"
    assert Path("new.txt").read_text() == f"{EASY}\n"
    with pytest.raises(compare.BadInput, match="no folder missing"):
        compare.sets.generate(count=1, out="missing/new.txt")
    with pytest.raises(compare.BadInput, match="exists already"):
        compare.sets.generate(count=1, out="new.txt")
