import contextlib
import gc
import os
import shutil
import uuid

import pytest
from hypothesis import HealthCheck, settings

from solvers.compiled.cache import compiled_folder

# The command makes the same two settings for itself. Idle threads of numpy's OpenBLAS use processor
# time, and so does a garbage collector that keeps scanning the objects of large libraries.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(250_000)

pytest.register_assert_rewrite("compare.conformance", "helpers")

from gates import few_blanks, made_up_times  # noqa: E402, F401
from references import reference_pool, shared_references  # noqa: E402, F401

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

COMPILED = compiled_folder().absolute()
with contextlib.suppress(OSError):  # then the code is kept beside its source
    COMPILED.mkdir(parents=True, exist_ok=True)


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not os.environ.get("COMPARE_TEST_EVERYTHING"):
        pytest.skip("it is slow; set COMPARE_TEST_EVERYTHING=1")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, tmp_path_factory, monkeypatch):
    """Each test works in an empty folder, and can find its own processes. Its cache holds nothing
    but the compiled code, which all tests share.
    """
    mark = uuid.uuid4().hex
    cache = tmp_path_factory.mktemp(f"user-{mark}", numbered=False) / "cache"
    cache.mkdir()
    (cache / "compiled").symlink_to(COMPILED)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COMPARE_CACHE_DIR", str(cache))
    monkeypatch.delenv("COMPARE_DATA_DIR", raising=False)
    monkeypatch.setenv("COMPARE_TEST_MARK", mark)


@pytest.fixture(scope="module")
def browser():
    """Chromium. Playwright occupies the thread's event loop, so it ends with each file of tests."""
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
