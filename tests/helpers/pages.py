"""Acts on the marking pages in a real browser."""

import contextlib

from playwright.sync_api import expect


@contextlib.contextmanager
def redrawn(page):
    """Wait until the page has been replaced, in place or by a new one."""
    page.evaluate("document.querySelector('main').dataset.old = ''")
    yield
    expect(page.locator("main:not([data-old])")).to_be_visible()
    page.wait_for_load_state()


def press(page, key):
    with redrawn(page):
        page.keyboard.press(key)


def click(page, target):
    with redrawn(page):
        target.click()


def status(page):
    return page.locator("form[data-kind=Mark] [role=status]")


def open_answer(page, student):
    click(page, page.get_by_role("link", name="Mark essay"))
    while page.locator("h1").first.inner_text() != f"essay: {student}":
        press(page, "n")


def mark(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        expect(status(page)).to_have_text("Saved.")


def sign_in(page, link):
    page.goto(link)
    with page.expect_navigation():
        page.get_by_role("button", name="Sign in").press("Enter")


def choose(page, data, name="hw.ipynb"):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    page.get_by_label("Drop your notebook").set_input_files(file)
