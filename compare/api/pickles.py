"""A solver that was given as an object is pickled into the run folder, for use by `--resume`."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from compare.engine.specs import Spec, packed
from compare.errors import BadInput, CannotRun
from compare.runs.files import MANIFEST
from compare.runs.manifest import Manifest, read_manifest
from compare.runs.writer import Writer


def _path(folder: Path, place: int) -> Path:
    return folder / f"solver-{place + 1}.pickle"


def stored_spec(folder: Path, manifest: Manifest, place: int, home: str) -> Spec:
    """Load the pickled solver at index `place` of run.json, to be run in the folder `home`."""
    # This is imported late because it imports pandas, which is slow.
    from compare.runs.migration import pickle_repairs

    solver = manifest.solvers[place]
    try:
        spec = packed(solver.label, solver.spec, _path(folder, place).read_bytes(), home)
    except OSError as error:
        raise BadInput(f"cannot resume: {error.filename}: {error.strerror}") from None
    return replace(spec, recipe=spec.recipe._replace(options=pickle_repairs(manifest.format)))


@contextlib.contextmanager
def stored(writer: Writer, specs: Sequence[Spec], first: int = 0) -> Iterator[None]:
    """Write the pickles of these solvers before run.json lists them. If the `with` block fails
    before run.json does list them, the pickles are deleted.

    `first` is the place of the first of these solvers in run.json.
    """
    folder = writer.folder
    pickles = {
        _path(folder, place): spec.recipe.pickled
        for place, spec in enumerate(specs, first)
        if spec.recipe.pickled
    }
    try:
        for path, pickled in pickles.items():
            _write(path, pickled)
        yield
    except BaseException:
        named = (folder / MANIFEST).exists() and len(read_manifest(folder).solvers) > first
        if pickles and not named:
            for path in pickles:
                path.unlink(missing_ok=True)
            if not first:
                writer.discard()
        raise


def _write(path: Path, data: bytes) -> None:
    try:
        with path.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise CannotRun(f"could not write {path}: {error.strerror}") from None
