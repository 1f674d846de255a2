"""Reading XCSP3, the format of the constraint solver competitions.

`outline` refuses what we do not read, `lowering` and `terms` put the rest in our notation, and
`child` runs them. They use pycsp3's parser, which changes built-in types when it is imported, reads
`sys.argv` and may exit: so none of that happens in this process.
"""

import atexit
import importlib.util
import json
import os
import re
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from compare.errors import CannotRun
from compare.puzzles.entry import Entry
from compare.puzzles.readers.cells import Bad, Found
from solvers import Model

MAX_CHARACTERS = 64 << 20
# A few lines of XCSP3 can stand for billions of terms, and the parser does not count them.
MAX_SECONDS = 5  # of CPU time for one file, and one more for each megabyte
ROOT = str(Path(__file__).parents[4])
BOOT = f"import sys; sys.path.append(sys.argv[1]); from {__name__}.child import serve; serve()"


def is_xcsp3(start: str) -> bool:
    """Whether a file that starts so is meant as an instance, of any version of the format."""
    return start.lstrip().startswith("<") and bool(
        re.search(r"""<(instance|presentation)\s[^<>]*format\s*=\s*["']XCSP""", start)
    )


def read_xcsp3(text: TextIO, name: str) -> Iterator[Found]:
    if importlib.util.find_spec("pycsp3") is None:
        raise CannotRun(f"{name} is XCSP3, which needs pycsp3: pip install pycsp3")
    document = text.read(MAX_CHARACTERS + 1)
    if len(document) > MAX_CHARACTERS:
        yield Bad(1, f"it is longer than the limit for XCSP3, {MAX_CHARACTERS >> 20} MB")
        return
    reply = _parser.ask(MAX_SECONDS + (len(document) >> 20), document)
    if "cause" in reply:
        yield Bad(reply["line"], reply["cause"])
        return
    title = re.sub(r"(\.(xml|xcsp3?|lzma|xz|gz))+$", "", Path(name).name)
    try:
        model = Model(reply["variables"], reply["constraints"], title)
    except ValueError as error:
        yield Bad(1, f"in our notation, {error}")
    else:
        yield Entry(model, id=title, line=1)


class ParserProcess:
    """The child. It starts for the first file and serves all the others: a JSON line each way."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[str] | None = None
        self.lock = threading.Lock()
        atexit.register(self.close)

    def ask(self, seconds: float, document: str) -> dict[str, Any]:
        with self.lock:
            if self.process and self.process.poll() is not None:
                self.close()
            self.process = self.process or subprocess.Popen(
                [sys.executable, "-P", "-c", BOOT, ROOT, "-nocompile"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # it forks
                start_new_session=True,  # Ctrl-C is for us
            )
            assert self.process.stdin and self.process.stdout
            reply: dict[str, Any] = {"failure": "its process ended"}
            try:
                print(json.dumps([seconds, document]), file=self.process.stdin, flush=True)
                reply = json.loads(self.process.stdout.readline())
            except (OSError, ValueError):
                pass
            finally:  # after Ctrl-C too, or this file's reply would be taken for the next one's
                if "failure" in reply:
                    self.close()
            if "failure" in reply:
                raise CannotRun(f"pycsp3's parser does not work: {reply['failure']}")
            return reply

    def close(self) -> None:
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.process = None


_parser = ParserProcess()
