import os
import shutil

import pytest
from hypothesis import settings

from tests.helpers.course import Course

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)


def pytest_itemcollected(item):
    if "browser" in item.fixturenames or item.path.parent.name == "server":
        item.add_marker("slow")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        stop = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        stop("there is no `chromium` on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
