"""What the tests of report.html share. They use a real browser, and since opening a page with
plots is slow, the tests of one file share a few pages.
"""

import contextlib
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from compare.report.contents import document_of
from compare.report.document import Gallery, Plot
from compare.report.forms.html import render_html

LAPTOP = {"width": 1280, "height": 720}
PHONE = {"width": 360, "height": 640}


@contextlib.contextmanager
def opened(browser, report, **device):
    """Opens a report, and afterwards insists on no error, dialog or request."""
    page, problems = browser.new_page(**{"viewport": LAPTOP} | device), []
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: problems.append(dialog))
    page.on("request", lambda r: r.url.startswith(("file", "blob")) or problems.append(r.url))
    page.goto(Path(report).absolute().as_uri())
    wait_for_plots(page)
    yield page
    page.close()
    assert problems == []


def wait_for_plots(page):
    page.wait_for_function("() => !window.Plotly || 'drawn' in document.body.dataset")


def written(document, path="page.html"):
    Path(path).write_text(render_html(document), "utf-8")
    return Path(path).absolute()


def page_without_plots(run):
    """Writes a run's page without its plots, which opens several times sooner."""

    def kept(blocks):
        return [block for block in blocks if not isinstance(block, Plot | Gallery)]

    document = document_of(run.study)
    sections = [replace(section, blocks=kept(section.blocks)) for section in document.sections]
    return written(replace(document, overview=kept(document.overview), sections=sections))


def figure(page, title):
    return page.locator(f"figure:has(h3:text-is('{title}'))")


def choose_pair(page, across, up):
    page.select_option("#scatter-x", across)
    page.select_option("#scatter-y", up)
    page.wait_for_selector(f"#scatter .ytitle:text-is('{up}')")
    page.locator("#scatter").scroll_into_view_if_needed()


def click_point(page, point):
    """Clicks a point of the scatter plot, and returns the lines of the label that it showed."""
    box = point.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.wait_for_selector("#scatter .hovertext")
    lines = page.locator("#scatter .hovertext tspan").all_text_contents()
    page.mouse.down()
    page.mouse.up()
    return lines


def names(page):
    """The names in the table of puzzles."""
    return page.locator("#cases tbody th").all_text_contents()


def shell(command):
    """What a command that reproduces a wrong answer prints, on one line."""
    command = f'compare() {{ "$PYTHON" -m compare "$@"; }}; {command}'
    environment = os.environ | {"PYTHON": sys.executable}
    done = subprocess.run(["sh", "-c", command], capture_output=True, text=True, env=environment)
    assert done.returncode == 1, done.stdout + done.stderr
    return " ".join(done.stdout.split())
