"""A gate only reads the repository, in whatever state that is, and leaves nothing behind."""

import shlex
import signal
import sys
from pathlib import Path

import pytest
from gates import commit, gate, git, solver_doing
from helpers import COMPARE, start, strays, wait_until

from compare.api.checkouts import Repository

pytestmark = pytest.mark.usefixtures("few_blanks")
WORDS = ["gate", "--file", "puzzles.txt", "--solver", "mine.py:solve", "--threshold", "200"]


def contents(folder=".git"):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def check_out(revision):
    """The folder of a checkout, whose making has changed nothing."""
    before, repository = contents(), Repository.here("--against")
    repository.work_tree()
    repository.check_out(repository.commit(revision).id, folder := Path("checkout").resolve())
    assert contents() == before
    return folder


@pytest.mark.parametrize("hook", ["pre-commit", "pre-push"])
@pytest.mark.slow
def test_from_a_hook_of_a_linked_work_tree(hook, monkeypatch):
    """There git sets both GIT_DIR and GIT_INDEX_FILE. The build uses git too."""
    commit(
        "First",
        **{
            "mine.py": solver_doing(1),
            "notes": "main",
            "puzzles.txt": Path("puzzles.txt").read_text(),
        },
    )
    git("init", "-q", "--bare", "remote")
    git("worktree", "add", "-q", "-b", "branch", "linked")
    remote, script = Path("remote").resolve(), Path(".git/hooks", hook).resolve()
    monkeypatch.chdir("linked")
    commit("Second", notes="branch")
    build = 'test "$PWD" = ' + shlex.quote(str(Path.cwd())) + " || git reset -q --hard"
    words = [*COMPARE, *WORDS, "--against", "main", "--budget", "1", "--build", build]
    script.write_text(f"#!/bin/sh\n{shlex.join(words)} > said")
    script.chmod(0o755)
    Path("mine.py").write_text(solver_doing(2))
    git("commit", "-qam", "Third")
    git("push", "-q", remote, "branch")
    assert "New time over old" in Path("said").read_text()
    assert git("show", "HEAD:notes") == "branch"
    assert git("diff", "--name-only", "HEAD^", "HEAD") == "mine.py"
    assert git("status", "-sb", "--untracked-files=no") == "## branch"


@pytest.mark.parametrize("how", ["--depth=2", "--filter=blob:none", "--filter=tree:0"])
def test_in_a_shallow_or_partial_clone(how, monkeypatch):
    for number in range(3):
        commit(f"Change {number}", notes=str(number))
    git("tag", "v1", "HEAD^")
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "-q", how, Path.cwd().as_uri(), "clone")
    monkeypatch.chdir("clone")
    folder = check_out("HEAD^")
    assert (folder / "notes").read_text() == "1"
    assert git("-C", folder, "describe", "--tags") == "v1"


@pytest.mark.parametrize("since", ["updated", "updated, shallow", "removed"])
def test_submodules_with_relative_urls_are_as_the_commit_had_them(since, monkeypatch, tmp_path):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    for name in ("library", "project"):
        Path(tmp_path, "server", name).mkdir(parents=True)
        monkeypatch.chdir(tmp_path / "server" / name)
        commit("First", notes=f"old {name}")
    git("submodule", "add", "-q", "../library", "lib")
    commit("Add the library")
    Path("../library/notes").write_text("new library")
    git("-C", "../library", "commit", "-qam", "Second")
    git(*(["rm", "-q", "lib"] if since == "removed" else ["submodule", "-q", "update", "--remote"]))
    commit("Change the library")
    shallow = ["--shallow-submodules"] if "shallow" in since else []
    git("clone", "-q", "--recursive", *shallow, Path.cwd().as_uri(), tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    folder = check_out("HEAD^")
    assert (folder / "lib/notes").read_text() == "old library"
    git("-C", folder, "submodule", "update", "--init")  # as a build may
    assert (folder / "lib/notes").read_text() == "old library"


def test_a_checkout_takes_over_only_the_settings_that_it_needs():
    commit("First", notes="")
    key, odd = 'http.https://a.b/"c".extraheader', 'x: "y" \\ # ;\nz'
    git("config", key, odd)
    git("config", "core.worktree", Path.cwd())
    folder = check_out("HEAD")
    assert git("-C", folder, "config", key) == odd
    assert git("-C", folder, "rev-parse", "--show-toplevel") == str(folder)


def test_a_history_keeps_to_the_commits_that_descend_from_its_first():
    commit("Root", notes="")
    git("checkout", "-qb", "side")
    first = commit("A", side="")
    git("checkout", "-q", "main")
    commit("Beside A")
    git("merge", "-q", "side", "-m", "Merge")
    commit("After")
    span = Repository.here("--revisions").span(f"{first}..")
    assert [each.subject for each in span] == ["A", "Merge", "After"]


@pytest.mark.parametrize(
    "number",
    [
        signal.SIGHUP,
        *(pytest.param(n, marks=pytest.mark.slow) for n in (signal.SIGTERM, signal.SIGKILL)),
    ],
)
def test_a_signal_leaves_no_checkout_and_no_build(number, monkeypatch):
    commit("First", **{"mine.py": solver_doing(1)})
    Path("scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(Path("scratch").resolve()))
    daemon = shlex.join([sys.executable, "-c", "import os, time; os.setsid(); time.sleep(99)"])
    build = f"{daemon} & touch built; sleep 99"
    process = start(*WORDS, "--against", "HEAD", "--build", build)
    wait_until(lambda: list(Path("scratch").glob("*/*/built")))
    process.send_signal(number)
    process.communicate(timeout=60)
    wait_until(lambda: not strays() and not list(Path("scratch").iterdir()), 10)
    assert process.returncode == (-number if number == signal.SIGKILL else 130)


@pytest.mark.usefixtures("made_up_times")
def test_the_same_commit_is_said_to_be_the_same():
    head = commit("First", **{"mine.py": solver_doing(1)})
    before, outcome = contents(), gate(build="sleep 99 &")
    assert outcome.headline.startswith("Passed")
    assert f"both versions are commit {head}, with nothing changed." in outcome.headline
    assert (contents(), strays()) == (before, [])
