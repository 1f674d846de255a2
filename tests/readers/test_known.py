"""Reading a file of --known."""

import json
from pathlib import Path

import pytest

from compare.errors import BadInput
from compare.readers.known import read_known

TABLE = "name,optimum,lower,upper\nft06,55,,\nabz8,,645,665\n"
RIGHT = {"ft06": (55, 55), "abz8": (645, 665)}


def read(content):
    Path("known.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    return {value.name: value.bounds for value in read_known(Path("known.txt")).values}


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        TABLE.replace(",", "\t").encode("utf-16"),
        TABLE.replace("\n", "\r\n").encode("utf-8-sig"),
        "Shops\n\n ID ;Optimum;Lower;Upper;note\nft06;55,0;-;NA;a,b\n;;;;\nabz8;;645;665.00;\n",
        TABLE + TABLE,
        '[{"id": "ft06", "optimum": 55}, {"id": "abz8", "lower": 645, "upper": "665"}]',
    ],
)
def test_a_table_reads_alike_however_it_was_saved(content):
    assert read(content) == RIGHT


def test_the_layout_of_jsplib_reads_as_it_is():
    items = [
        {"name": "ft06", "jobs": 6, "optimum": 55, "path": "instances/ft06"},
        {"name": "abz8", "optimum": None, "bounds": {"upper": 665, "lower": 645}},
        {"name": "open", "optimum": None, "bounds": None},
    ]
    assert read(json.dumps(items)) == RIGHT | {"open": (None, None)}


def test_large_integers_stay_exact_and_fractions_stay_fractions():
    assert read(f"id,lower,upper\np,-0.5,{2**62 + 1}.0\n") == {"p": (-0.5, 2**62 + 1)}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no line is a header"),
        ("instance,best\nft06,55\n", "no line is a header with `id` or `name`"),
        ("name,optimum,optimum\nft06,55,56\n", "line 1: there are two columns `optimum`"),
        ("name,optimum\nft06,\n", "it holds no value"),
        ("name,optimum\nft06,55\nft06,56\n", "line 3: ft06 has other values than in line 2"),
        ("name,optimum\nabz5,1,234\n", "line 2: it has more fields"),
        ("name;optimum\nabz5;1,234\n", "line 2: `optimum` is '1,234'; write a plain number"),
        ("name;optimum\nabz5;1.234\n", "line 2: 1.234 is unclear; write 1234 or 1.2340"),
        ("name,optimum\n,55\n", "line 2: it has a value, but no `id` or `name`"),
        ('name,optimum\n"ft06,55\nla01,666\n', "line 3: unexpected end"),
        ("name,lower,upper\nabz8,665,645\n", "line 2: the values of abz8 are not in the order"),
        ("name,optimum,upper\nft06,55,54\n", "line 2: the values of ft06 are not in the order"),
        ('[{"name": "ft06", "optimum": true}]', "item 1: `optimum` is True"),
        ('{"ft06": 55}', "it must be a list of objects"),
        ('[{"name": "ft06",\n}]', "line 2: it is not JSON"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(content, message):
    with pytest.raises(BadInput, match=f"^--known known.txt: {message}"):
        read(content)
