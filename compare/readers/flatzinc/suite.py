"""A folder of MiniZinc models, each with its own data beside it or under it."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from compare.readers.flatzinc import files, source
from compare.readers.flatzinc.compiler import (
    Compiler,
    CompilerError,
    require_minizinc,
    with_any_library,
)
from compare.readers.streams import Unreadable, suffix_of


class Suite:
    """Which of a folder's data files belong to each of its models."""

    def __init__(self, paths: Sequence[Path], finds_data: bool) -> None:
        self.data: dict[Path, list[Path]] = {}
        self.parts: set[Path] = set()  # files that are read with a model, and not by themselves
        self.models = [path for path in paths if suffix_of(path.name) == ".mzn"]
        candidates = [path for path in paths if suffix_of(path.name) in files.DATA and finds_data]
        needing_data = []
        for model in self.models:
            # Any error is reported later, when the model is read.
            with suppress(Unreadable, CompilerError):
                nearby = [file for file in candidates if file.is_relative_to(model.parent)]
                if self.add_model(model, paths, nearby):
                    needing_data.append(model)
        for file in candidates:
            self.keep_for_the_nearest(file, needing_data)
        self.data = {model: sorted(data) for model, data in self.data.items()}

    def add_model(self, model: Path, paths: Sequence[Path], nearby: Sequence[Path]) -> bool:
        """Record a model's included files, and the files of `nearby` that fit it as data. Returns
        whether the model needs data, or False if `nearby` is empty.
        """
        require_minizinc(model)
        # A file with this ending is a checker for another model's solutions.
        if model.name.endswith(".mzc.mzn"):
            self.parts.add(model)
            return False
        texts = files.with_includes(model, files.text_of(model))
        for included, text in list(texts.items())[1:]:
            if not source.has_solve_item(text):
                self.parts |= {path for path in paths if files.absolute(path) == included}
        if not nearby:
            return False
        stored = files.stored(texts)
        with Compiler(stored, list(stored)[:1]) as compiler:
            inputs = with_any_library(compiler.interface)["input"]
        required = [name for name, about in inputs.items() if not about.get("optional")]
        if not required:
            return False
        names = {name for text in texts.values() for name in source.names_in(source.masked(text))}
        self.data[model] = [file for file in nearby if files.fits(file, required, names)]
        return True

    def keep_for_the_nearest(self, file: Path, models: Sequence[Path]) -> None:
        """If a data file fits several models, keep it only for those whose folder is nearest to it.

        If a .dzn file fits no model and only one model could be meant, that model gets the file, so
        that the mismatch is reported when the model is read.
        """
        above = [model for model in models if file.is_relative_to(model.parent)]
        fitting = [model for model in above if file in self.data[model]]
        if not fitting and len(above) == 1 and suffix_of(file.name) == ".dzn":
            self.data[above[0]].append(file)
            fitting = above
        for model in fitting:
            self.parts.add(file)
            if len(model.parts) < max(len(other.parts) for other in fitting):
                self.data[model].remove(file)
