"""Commands that make a solver give an answer again."""

import json
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import replace

from compare.engine.settings import MAX_TIMEOUT, Settings
from compare.verify.originals import VerifiableOriginal
from solvers import Board, Problem, Puzzle

MIN_LONGER_TIMEOUT_S = 60


def reproduce(problem: Problem, specs: Iterable[str], settings: Settings) -> str:
    """A shell command that runs these solvers on this problem again. It contains the problem's
    text, or for a model in another language, names its source.
    """
    return f"{command_start(problem)} {shlex.join(solver_words(specs, settings))}"


def command_start(problem: Problem) -> str:
    """The start of the command that `reproduce` makes, which is the same for every solver."""
    if isinstance(problem, VerifiableOriginal):
        return shlex.join(["compare", "run", *problem.source_words()])
    if not isinstance(problem, Puzzle) or problem.kind != "classic":
        text = shlex.quote(json.dumps(problem.as_json(), separators=(",", ":")))
        # We use printf, because in some shells echo interprets backslashes.
        return f"printf %s {text} | compare run --file -"
    board = problem.board
    usual = board == Board.of_size(board.size) and board.box_rows > 1
    command = f"echo {problem} | compare run --file -"
    return command if usual else f"{command} --box {board.box}"


def solver_words(specs: Iterable[str], settings: Settings) -> list[str]:
    words = [word for spec in specs for word in ("--solver", spec)]
    for name in ("solutions", "timeout", "memory"):
        value, default = getattr(settings, name), getattr(Settings, name)
        if value != default:
            words += [f"--{name}", str(value).removesuffix(".0")]
    return words


def run_words(
    file: str, specs: Iterable[str], settings: Settings, more: Sequence[str]
) -> list[str]:
    return ["compare", "run", "--file", file, *solver_words(specs, settings), *more]


def with_longer_timeout(settings: Settings) -> Settings:
    """The settings with a longer time limit, so that a slower machine reaches the same answer."""
    return replace(
        settings, timeout=min(MAX_TIMEOUT, max(MIN_LONGER_TIMEOUT_S, 10 * settings.timeout))
    )
