"""The commands of the README and the manual work, and their links lead somewhere.

A block marked `sh` is run, with the others of its page and in their order. One that needs a
download, a cluster or the reader's own files is marked `shell`, and only its flags are checked.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main
from helpers import ROOT

from compare.cli import app

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# A whole set would take a minute, so a run that names no size gets a small one.
SMALL = f"""
compare() {{
    case "$*" in
    *--sample*|*--index*|*--all*) ;;
    run*--set*) set -- "$@" --sample 3 --timeout 2 --jobs 1 ;;
    esac
    {sys.executable} -m compare "$@"
}}
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.mark.slow
@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "sh")], ids=lambda p: p.name)
def test_the_commands_of_a_page_run(page):
    shutil.copytree(ROOT / "examples", "examples")
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    script = "\n".join([SMALL, *blocks(page, "sh")])
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        env=os.environ | {"PATH": path},
    )
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stdout + done.stderr


def test_the_readmes_model_has_the_count_that_it_gives():
    names = {}
    exec(*blocks(PAGES[0], "python"), names)
    (count,) = re.findall(r"the same (\d+) solutions", PAGES[0].read_text())
    rows = names["run"].results[["status", "solutions", "fault"]].to_numpy().tolist()
    assert rows == [["solved", int(count), ""]] * 2


def test_every_flag_that_is_shown_exists():
    commands, seen = typer.main.get_command(app).commands, 0
    for page in PAGES:
        text = "".join(blocks(page, "(?:shell|yaml)")).replace("\\\n", " ")
        for name, rest in re.findall(r"^ *compare (\w+) ([^#|\n]*)", text, re.M):
            command = commands[name]
            command = getattr(command, "commands", {}).get(rest.split()[0], command)
            flags = re.findall(r"(?<= )--[\w-]+", " " + re.sub(r"'.*?'", "", rest))
            assert set(flags) <= {flag for p in command.params for flag in p.opts}, (page, rest)
            seen += len(flags)
    assert seen > 10


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    def anchors(page):
        titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}

    for page in PAGES:
        prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text(), flags=re.M | re.S)
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / (file or page.name)
            assert target.exists(), (page.name, file)
            assert not anchor or anchor in anchors(target), (page.name, file, anchor)
    assert [p.name for p in PAGES[1:] if f"(docs/{p.name})" not in PAGES[0].read_text()] == []


def test_nothing_says_to_install_this_project_by_its_bare_name():
    """That name is a stranger's in the package index."""
    bare = re.compile(r"""(install|add|uvx|pipx run) +(-\S+ +)*['"]?compare\b(?!/)|compare\[""")
    folders = ("compare", "solvers", "examples", "benchmarks")
    sources = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    assert bare.search("pip install -U 'compare[all]'")
    assert [path.name for path in PAGES + sources if bare.search(path.read_text())] == []
