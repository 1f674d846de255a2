"""Renders a document as HTML, for a notebook or as a one-file page that needs no network."""

import json
import re
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from compare.report.document import CaseList, Document, Gallery, Plot
from solvers.compiled.cache import compiled_folder

PAGE = Path(__file__).parents[1] / "page"


class _TemplateCache(jinja2.FileSystemBytecodeCache):
    """Keeps the compiled templates for the next process, if there is a place to write them."""

    def load_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        with suppress(OSError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        bytecode_cache=_TemplateCache(str(compiled_folder() / f"jinja{jinja2.__version__}")),
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters["breakable"] = _breakable
    return environment


def _breakable(label: str) -> Markup:
    """A label that may wrap after each folder or option, and so need not break inside a word."""
    return Markup("<wbr>").join(re.split(r"(?<=[:,/])", label))


def render_html(document: Document) -> str:
    data: dict[str, Any] = {"plots": [], "groups": []}
    has_dialog = False
    for block in document.blocks():
        if isinstance(block, Plot):
            data["plots"].append(block.chart)
        elif isinstance(block, Gallery):
            data["groups"] = block.groups
        elif isinstance(block, CaseList):
            data |= block.data
            has_dialog = True
    scripts = [_file("drawing.js")]
    if has_dialog:
        scripts.append(_file("puzzles.js"))
    if data["plots"] or data["groups"]:
        scripts += [_plotly_js(), _file("plots.js")]
    page = _templates().get_template("page.html")
    return page.render(
        document=document,
        has_dialog=has_dialog,
        css=_file("page.css"),
        data=_script_safe(data),
        scripts=scripts,
    )


def render_for_notebook(document: Document) -> str:
    """HTML for a notebook, with no script and no style sheet. It has what the terminal shows
    without --verbose.
    """
    return _templates().get_template("notebook.html").render(document=document)


def _file(name: str) -> str:
    return (PAGE / name).read_text("utf-8")


def _script_safe(data: Any) -> str:
    """JSON in which nothing can end the script element that holds it."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def _plotly_js() -> str:
    """Plotly's JavaScript. We read the file directly, because importing Plotly to call
    `get_plotlyjs` is slow.
    """
    package = find_spec("plotly")
    assert package is not None and package.origin is not None
    return (
        Path(package.origin).with_name("package_data").joinpath("plotly.min.js").read_text("utf-8")
    )
