"""Other terminals, systems and versions than the usual ones."""

import os
import subprocess
import sys
import tomllib

import pytest
from helpers import COMPARE, ROOT, cli, installs
from packaging.specifiers import SpecifierSet

from compare.engine.machine import processor_name

RUN = ["run", "--set", "graded", "--sample", "3", "--solver", "mrv"]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


@pytest.mark.parametrize("words", [RUN, ["sets", "show", "--set", "17hint"]], ids=["run", "sets"])
def test_a_reader_that_leaves_early_changes_no_exit_code(words):
    unread, written = os.pipe()
    os.close(unread)
    done = subprocess.run([*COMPARE, *words], stdout=written, stderr=subprocess.PIPE)
    os.close(written)
    assert (done.returncode, b"pipe" in done.stderr.lower()) == (0, False)


def test_an_ascii_terminal_gets_units_spelled_out():
    stored = ["report", ROOT / "tests/runs/format1", "--out", "report"]
    printed = cli(*stored, env=os.environ | {"PYTHONIOENCODING": "ascii"}).stdout
    assert " us" in printed
    assert "?" not in printed


def test_windows_is_told_to_use_wsl():
    program = (
        "import sys; sys.modules['fcntl'] = sys.modules['resource'] = None\n"
        "from compare.cli import main\n"
        "sys.platform = 'win32'; main()"
    )
    assert "WSL" in cli(*RUN, program=[sys.executable, "-c", program], code=4).stderr


def test_arm_processors_are_told_apart():
    def cpuinfo(*parts):
        return "".join(f"CPU implementer\t: 0x41\nCPU part\t: {part}\n\n" for part in parts)

    kinds = [cpuinfo("0xd0c"), cpuinfo("0xd40"), cpuinfo("0xd0c", "0xd05")]
    assert len(set(map(processor_name, kinds))) == 3
    assert processor_name(cpuinfo("0xd0c", "0xd0c")) == processor_name(kinds[0])
    assert processor_name("model\t\t: 1\nmodel name\t: Some CPU\n") == "Some CPU"


def test_pip_refuses_a_python_without_or_tools():
    allowed = SpecifierSet(PROJECT["requires-python"])
    assert ["3.11" in allowed, "3.14" in allowed, "3.15" in allowed] == [True, True, False]


@installs
def test_the_oldest_typer_that_we_allow_works(monkeypatch):
    (oldest,) = (name.replace(">=", "==") for name in PROJECT["dependencies"] if "typer" in name)
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", "old"]
    subprocess.run([*pip, oldest], check=True)
    monkeypatch.setenv("PYTHONPATH", "old")
    assert "--against" in cli("gate", "--help").stdout
    assert "Missing argument" in cli("check", code=2).stderr
