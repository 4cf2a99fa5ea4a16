"""From the link to the feedback, in a real browser and from a real kernel."""

import contextlib
import io
import json
import os
import re
import shutil
import socket
import subprocess
import time
import zipfile
from datetime import UTC, datetime, timedelta

import pytest
import requests
from jupyter_client.manager import start_new_kernel
from playwright.sync_api import expect

from tests.helpers.course import (
    COMMAND,
    DOUBLE,
    MISTAKES,
    RIGHT,
    ROOT,
    SQUARE,
    Course,
    cell,
    notebook,
    write,
)
from tests.helpers.pages import choose, sign_in
from tests.helpers.server import Server, eventually

TRIPLES = notebook("double = lambda x: 3 * x", SQUARE)
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


def make_course(folder, settings=""):
    course = Course(folder, settings=settings)
    write(course.assignment, {"answers.py": MISTAKES})
    write(folder / "assignments/hw", {"hw.ipynb": notebook("double = ...", "square = ...")})
    return course


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    late = '[late]\ndue = 2099-03-04T17:00:00\nzone = "Europe/Paris"\npercent_per_day = 10'
    server = Server(make_course(tmp_path_factory.mktemp("course"), late), "--jobs", 1)
    server.add_staff()
    with server:
        yield server


def test_on_a_phone_in_the_dark_by_keyboard(server, browser):
    with browser.new_context(viewport={"width": 360, "height": 700}, color_scheme="dark") as phone:
        page = phone.new_page()
        sign_in(page, server.link("ada"))
        expect(page.get_by_text("Due Wed 4 Mar 2099, 17:00 CET")).to_be_visible()
        page.get_by_role("link", name="hw").press("Enter")

        choose(page, b"%PDF")
        page.get_by_role("button", name="Hand in").press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("is a PDF")
        choose(page, TRIPLES)
        page.get_by_role("button", name="Hand in").dblclick()
        expect(page.get_by_text("That is three times x.")).to_be_visible()
        expect(page.get_by_text("Your grade comes from other inputs")).to_be_visible()

        slow = notebook(DOUBLE, SQUARE, "import time; time.sleep(1)")
        page.evaluate(DROP, ["hw.ipynb", slow.decode()])
        expect(page.get_by_text("Attempt 2 was received")).to_be_visible()
        expect(page.get_by_text("2 / 2").first).to_be_visible(timeout=30_000)
        expect(page.locator("tbody tr")).to_have_text([re.compile("2 counts"), re.compile("1")])
        with page.expect_download() as download:
            page.get_by_label("Files of attempt 1").press("Enter")
        assert download.value.path().read_bytes() == TRIPLES
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 30)")


def test_without_javascript(server, browser):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        sign_in(page, server.link("bo"))
        page.get_by_role("link", name="hw").click()
        choose(page, TRIPLES)
        page.get_by_role("button", name="Hand in").click()
        expect(page.get_by_text("That is three times x.")).to_be_visible(timeout=30_000)


class Kernel:
    def __init__(self, stack, folder, home):
        self.manager, self.client = start_new_kernel(cwd=folder, env=os.environ | {"HOME": home})
        stack.callback(self.manager.shutdown_kernel, now=True)
        stack.callback(self.client.stop_channels)

    def run(self, source, *typed):
        """Return all that it asks and shows."""
        shown, typed = [], list(typed)

        def answer(request):
            shown.append(request["content"])
            self.client.input(typed.pop(0))

        def show(message):
            shown.extend([message["content"]] if message["msg_type"] != "execute_input" else [])

        self.client.execute_interactive(source, stdin_hook=answer, output_hook=show, timeout=60)
        assert not typed
        return str(shown)


def test_the_handouts_last_cell_hands_in_from_a_kernel(server, tmp_path):
    student = server.browser("cy")
    zipfile.ZipFile(io.BytesIO(student.get("/assignments/hw/handout").content)).extractall(tmp_path)
    token = re.search(r"agtoken_\w+", student.send_form("/account/token").text)[0]
    folder, last = tmp_path / "hw", json.loads((tmp_path / "hw/hw.ipynb").read_text())["cells"][-1]
    source = "".join(last["source"])

    def save(*cells):
        write(folder, {"hw.ipynb": notebook(*cells, cell(source))})

    with contextlib.ExitStack() as stack:
        kernel = Kernel(stack, folder, str(folder))
        write(folder, {"mine.py": "from more import *", "more.py": SQUARE, "diary.txt": "private"})
        save("double = lambda x: 3 * x", "from mine import square")
        assert "Not handed in" in kernel.run(source, "a wrong token")
        shown = kernel.run(source, token)
        assert "That is three times x." in shown
        assert "square: 1 / 1" in shown
        assert not re.search("Warning|did not run", shown)
        assert token not in shown + kernel.run("print(globals())")
        number = re.search(r"Receipt: hw-(\d+)", shown)[1]
        sent = zipfile.ZipFile(
            io.BytesIO(student.get(f"/assignments/hw/attempts/{number}/files").content)
        )
        assert sorted(sent.namelist()) == ["hw.ipynb", "mine.py", "more.py"]

        save(DOUBLE, SQUARE)
        os.utime(folder / "hw.ipynb", (time.time() - 600,) * 2)
        assert re.search("last saved 10 minutes ago.*double: 2 / 2", kernel.run(source))

        due = (datetime.now(UTC) - timedelta(hours=1)).isoformat()
        write(server.course.assignment, {"assignment.toml": f"[late]\ndue = {due}"})
        eventually(lambda: "would be 1 day late" in student.get("/assignments/hw").text)
        save(DOUBLE, "square = abs")
        assert re.search("1 day late.*Not handed in", kernel.run(source, ""))
        assert server.sheet()["di"]["total"] == "3"
        assert "It is 1 day late" in kernel.run(source, "yes")


@pytest.mark.slow
def test_the_readmes_command_lets_a_newcomer_hand_in_a_sample(tmp_path, browser):
    for name in ("solutions", "assignments", "examples", "course.toml"):
        (tmp_path / name).symlink_to(ROOT / name)
    [line] = re.findall(r"^python3 .*autograder serve$", (ROOT / "README.md").read_text(), re.M)
    add, link, serve = (part.split() for part in re.findall(r"bin/autograder ([^&]*)", line))
    subprocess.run([*COMMAND, *add], cwd=tmp_path, check=True)
    address = subprocess.check_output([*COMMAND, *link], cwd=tmp_path, text=True).strip()
    command = [*COMMAND, *serve, "--port", "0"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            served = re.search(r"http\S+", process.stdout.readline())[0]
            page = browser.new_page()
            sign_in(page, address.replace("http://127.0.0.1:8000", served))
            page.get_by_role("link", name="ridge-lasso-svm").click()
            choose(page, (ROOT / "examples/class/sample-04-forgets-n.ipynb").read_bytes())
            page.get_by_role("button", name="Hand in").click()
            expect(page.get_by_text("You add λI where nλI belongs")).to_be_visible(timeout=60_000)
        finally:
            process.terminate()


NGINX = """
daemon off; pid nginx.pid; error_log stderr; events {{}}
http {{
    access_log off; client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path other; uwsgi_temp_path other; scgi_temp_path other;
    server {{
        listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
        {location}
    }}
}}
"""


@pytest.mark.slow
def test_behind_nginx_with_tls_under_a_path(tmp_path, browser):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    public = f"https://localhost:{port}/ml101"
    server = Server(make_course(tmp_path), settings=f'assignments = ["hw"]\naddress = "{public}"')
    server.add_staff()
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem"
    certify += " -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    subprocess.run(certify.split(), cwd=tmp_path, check=True, capture_output=True)
    location = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/server.md").read_text(), re.S)[1]
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")

    with contextlib.ExitStack() as stack:
        stack.enter_context(server)
        location = location.replace("http://127.0.0.1:8000", server.address)
        write(tmp_path, {"nginx.conf": NGINX.format(port=port, location=location)})
        proxy = stack.enter_context(subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf"]))
        stack.callback(proxy.terminate)
        eventually((tmp_path / "nginx.pid").exists)
        context = stack.enter_context(browser.new_context(ignore_https_errors=True))
        page, link = context.new_page(), server.course.run("people", "link", "ada").stdout.strip()
        assert link.startswith(f"{public}/sign-in/")
        sign_in(page, link)
        [cookie] = context.cookies()
        assert (cookie["secure"], cookie["httpOnly"], cookie["path"]) == (True, True, "/ml101")
        page.get_by_role("link", name="hw").click()
        choose(page, notebook("double = lambda x: 3 * x", SQUARE, "#" * (3 << 20)))
        page.get_by_role("button", name="Hand in").click()
        expect(page.get_by_text("That is three times x.")).to_be_visible(timeout=30_000)
        assert page.url == f"{public}/assignments/hw/attempts/1"
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the handout").click()
        assert public in zipfile.ZipFile(download.value.path()).read("hw/hw.ipynb").decode()

        address, trust = f"{public}/api/assignments/hw/attempts", str(tmp_path / "cert.pem")
        files = {"file": ("hw.ipynb", RIGHT)}
        sent = requests.post(address, files=files, headers=server.bearer("bo"), verify=trust)
        assert sent.headers["Location"] == "/ml101/api/attempts/hw-2"

        sign_in(page, server.course.run("people", "link", "tam").stdout.strip())
        page.get_by_role("link", name="hw", exact=True).click()
        page.get_by_role("link", name="ada").click()
        page.get_by_text("Override the total").click()
        form = page.locator("[data-question=''] form[data-kind=Override]")
        form.get_by_label("Score").fill("2")
        form.get_by_label("Reason").fill("Agreed")
        form.get_by_role("button", name="Save").click()
        expect(page.get_by_text("Tam Sample (tam) set the total to 2")).to_be_visible()
