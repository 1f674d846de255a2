"""What keeps the source easy to find one's way in."""

import ast
from collections import Counter

from helpers import ROOT


def test_no_two_classes_have_one_name():
    files = [*(ROOT / "compare").rglob("*.py"), *(ROOT / "solvers").rglob("*.py")]
    statements = [node for file in files for node in ast.parse(file.read_text()).body]
    names = Counter(node.name for node in statements if isinstance(node, ast.ClassDef))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []
