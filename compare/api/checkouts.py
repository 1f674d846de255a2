"""Checks out commits of the user's repository into separate folders, without changing it."""

import os
import re
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from compare.errors import BadInput, CannotRun
from compare.runs.manifest import UNCOMMITTED

# These git settings are copied to a checkout, so that it can fetch missing objects and write files
# as they are in the user's repository.
_SETTINGS = re.compile(
    r"(remote|url|http|credential|filter|lfs|protocol)\..*|submodule\..*\.url"
    r"|core\.(autocrlf|eol|sshcommand)|extensions\.partialclone"
)
_SUBMODULE = "160000"  # the file mode that git gives a submodule


class Commit(NamedTuple):
    """A commit, by its full and its abbreviated hash."""

    id: str
    short: str
    subject: str


def environment() -> dict[str, str]:
    """Our environment without the variables, such as GIT_DIR, that tie git to one repository."""
    return {name: text for name, text in os.environ.items() if name not in _local_variables()}


@cache
def _local_variables() -> set[str]:
    names = subprocess.run(["git", "rev-parse", "--local-env-vars"], capture_output=True, text=True)
    return {name for name in names.stdout.split() if not name.startswith("GIT_CONFIG_")}


class Repository:
    """A git repository with a work tree: the user's own, or a checkout that was made from it."""

    def __init__(self, root: Path, flag: str) -> None:
        self.root = root
        self.flag = flag  # the flag that needs the repository, for error messages

    @classmethod
    def here(cls, flag: str) -> "Repository":
        """The repository that the current folder is in."""
        root = cls(Path.cwd(), flag).git("rev-parse", "--show-toplevel")
        return cls(Path(root).resolve(), flag)

    def git(self, *words: str | Path, stdin: str = "") -> str:
        command = ["git", "--no-optional-locks", "-c", f"core.hooksPath={os.devnull}", *words]
        try:
            done = subprocess.run(
                command,
                cwd=self.root,
                env=environment(),
                input=os.fsencode(stdin),
                capture_output=True,
            )
        except FileNotFoundError:
            raise CannotRun(f"{self.flag} needs git, which is not installed") from None
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip() or "git failed"
            lines = re.findall("^fatal: (.*)", said, re.MULTILINE) or said.splitlines()
            raise BadInput(f"{self.flag}: {lines[0]}")
        return os.fsdecode(done.stdout).strip("\n")

    def listed(self, command: str, *words: str) -> list[str]:
        """Run a git command that lists items, and return them. An item may hold any character."""
        return self.git(command, "-z", *words).split("\0")[:-1]

    def commit(self, revision: str) -> Commit:
        try:
            found = self.git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        except BadInput:
            hint = "; a shallow clone may need `git fetch` first"
            raise BadInput(f"{self.flag}: {self.root} has no commit {revision!r}{hint}") from None
        return self.log("-1", found)[0]

    def span(self, revisions: str) -> list[Commit]:
        """The commits of the range "A..B", oldest first: A itself, and its descendants up to B. A
        merged branch counts as one commit.
        """
        first, dots, last = revisions.partition("..")
        if not (first and dots) or last.startswith("."):
            raise BadInput(f"{self.flag} is written A..B, such as v1.0..HEAD, not {revisions!r}")
        start, end = self.commit(first), self.commit(last or "HEAD")
        between = f"{start.id}..{end.id}"
        descendants = set(self.log("--ancestry-path", between))
        if not descendants:
            raise BadInput(f"{self.flag}: {last or 'HEAD'} does not come after {first}")
        main_line = self.log("--first-parent", "--reverse", between)
        return [start, *(commit for commit in main_line if commit in descendants)]

    def log(self, *words: str) -> list[Commit]:
        lines = self.git("log", "--no-show-signature", "--format=%H %h %s", *words, "--")
        lines = os.fsencode(lines).decode(errors="replace")
        return [Commit(*line.split(" ", 2)) for line in lines.split("\n") if line]

    def work_tree(self) -> str:
        """The hash of the current commit, with "-dirty" if tracked files have changed since."""
        changed = self.listed("status", "--no-renames", "--untracked-files=no")
        return self.commit("HEAD").id + (UNCOMMITTED if changed else "")

    def files(self) -> set[str]:
        """The files that are tracked, and the new Python files that git would add."""
        new = self.listed("ls-files", "--others", "--exclude-standard", "*.py")
        return {*self.listed("ls-files", "--recurse-submodules"), *new}

    def settings(self) -> Iterator[str]:
        """Yield the git settings to copy to a checkout, each as a section of a config file."""
        for setting in self.listed("config", "--local", "-l"):
            key, has_value, value = setting.partition("\n")
            if not _SETTINGS.fullmatch(key):
                continue
            if key.endswith(".url") and value.startswith("."):
                value = str(self.root / value)
            section, _, name = key.rpartition(".")
            section, _, subsection = section.partition(".")
            title = f"{section} {_quoted(subsection)}" if subsection else section
            yield f"[{title}]\n{name} = {_quoted(value) if has_value else 'true'}\n"

    def check_out(self, commit: str, folder: Path) -> None:
        """Put the files of a commit into a folder, with its submodules as the commit had them."""
        copy = self._shared_clone(folder)
        try:
            copy.git("cat-file", "-e", commit)
        except BadInput:  # The clone of a submodule is often shallow, and may lack the commit.
            copy.git("fetch", "--quiet", "origin", commit)
        copy.git("checkout", "--quiet", "--no-recurse-submodules", "--detach", commit)

        for line in copy.listed("ls-files", "--stage"):
            about, _, path = line.partition("\t")
            mode, wanted, _ = about.split()
            if mode != _SUBMODULE:
                continue
            if (self.root / path / ".git").exists():
                Repository(self.root / path, self.flag).check_out(wanted, folder / path)
                copy.git("config", "--replace-all", "submodule.active", ".")
            # The submodule has been removed or moved since that commit.
            elif not (self.root / path).is_dir():
                copy.git("submodule", "update", "--init", "--recursive", "--", path)

    def _shared_clone(self, folder: Path) -> "Repository":
        """Make an empty repository in `folder` that borrows this one's objects, settings and tags.

        Git's own commands will not do. `git worktree` would write to this repository, and `git
        clone` fails on a partial clone and breaks the relative URLs of submodules.
        """
        folder.mkdir(parents=True, exist_ok=True)
        copy = Repository(folder, self.flag)
        hashes = self.git("rev-parse", "--show-object-format")
        copy.git("init", "--quiet", "--template=", f"--object-format={hashes}")
        objects = self.root / self.git("rev-parse", "--git-path", "objects")
        (folder / ".git/objects/info/alternates").write_bytes(bytes(objects) + b"\n")
        shallow = self.root / self.git("rev-parse", "--git-path", "shallow")
        if shallow.exists():
            (folder / ".git/shallow").write_bytes(shallow.read_bytes())
        # The settings are written straight to the file. One may hold an access token, which other
        # users could see on the command line of `git config`.
        with (folder / ".git/config").open("ab") as config:
            config.write(os.fsencode("".join(self.settings())))
        # The tags are copied because a build may take its version number from them.
        tags = self.git("for-each-ref", "--format=create %(refname) %(objectname)", "refs/tags")
        if tags:
            copy.git("update-ref", "--stdin", stdin=f"{tags}\n")
        return copy


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text).replace("\n", "\\n") + '"'
