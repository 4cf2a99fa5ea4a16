"""Handing in over HTTP, on one server that these tests share. Each has students of its own."""

import io
import socket
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from urllib.parse import urlsplit

import pytest
import requests

from tests.helpers.course import (
    DOUBLE,
    HALF_RIGHT,
    MISTAKES,
    RIGHT,
    SQUARE,
    Course,
    notebook,
    read_csv,
    write,
    zipped,
)
from tests.helpers.server import ROSTER, Server, eventually, scores

SETTINGS = 'assignments = ["hw"]\nupload_mb = 2\n[feedback]\ntimes = 3'
OTHERS = "ed\nflo\ngus\nhal\nivy\njo\nkim\nlu\nmax\nned"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("course"))
    write(course.assignment, {"answers.py": MISTAKES})
    server = Server(course, settings=SETTINGS, roster=ROSTER + OTHERS)
    server.add_staff()
    with server:
        yield server


def test_the_commands_give_a_token_that_hands_in_until_it_is_revoked(server):
    token = server.course.run("people", "token", "ada").stdout.strip()
    address = f"{server.address}/api/assignments/hw/attempts"

    def post(token):
        files = {"file": ("any name.ipynb", notebook("double = lambda x: 3 * x", SQUARE))}
        return requests.post(address, files=files, headers={"Authorization": f"Bearer {token}"})

    before, response = datetime.now(UTC), post(token)
    assert response.status_code == 201
    assert before <= datetime.fromisoformat(response.json()["received_at"]) <= datetime.now(UTC)
    attempt = server.outcome("ada", response.json()["id"])
    assert (attempt["status"], scores(attempt)) == ("graded", [0, 1])
    double = attempt["questions"][0]
    assert (double["id"], double["possible"]) == ("double", 2)
    assert (double["hint"], bool(double["message"])) == ("That is three times x.", True)

    stored = b"".join(
        f.read_bytes() for f in server.course.folder.glob("results/*.*") if f.is_file()
    )
    assert token.encode() not in stored
    server.course.run("people", "revoke", "ada")
    assert [post(given).status_code for given in (token, "", "x y")] == [401] * 3


BAD_FILES = {
    "is a PDF": ("hw.ipynb", b"%PDF-1.7"),
    "only: hw.pdf": ("hw.pdf", b"%PDF-1.7"),
    "is empty": ("hw.ipynb", b""),
    "cut off": ("hw.ipynb", RIGHT[:90]),
    "not a readable zip": ("hw.zip", b"PK\x03\x04"),
    "keep just one": ("hw.zip", zipped({"a.ipynb": RIGHT, "b.ipynb": HALF_RIGHT})),
    "limit of 6 MB": ("hw.zip", zipped({"a.ipynb": RIGHT, "zeros": bytes(7 << 20)})),
    "for `lab2`": ("hw.ipynb", notebook("x = 1", otter={"assignment_name": "lab2"})),
    "another assignment's": ("hw.ipynb", notebook("def mean(x): ...")),
}


def test_a_wrong_file_is_refused_with_its_cause_and_costs_nothing(server):
    good = server.hand_in("bo", RIGHT)
    for cause, (name, data) in BAD_FILES.items():
        response = server.post("bo", data, name)
        assert (response.status_code, cause in response.json()["problem"]) == (422, True), cause
    address = f"{server.address}/api/assignments/hw/attempts"
    assert requests.post(address, {"file": "x"}, headers=server.bearer("bo")).status_code == 400
    assert server.get("bo", good["id"]).json()["feedback_left"] == 2
    assert server.sheet()["bo"]["total"] == "3"


def test_a_double_click_makes_one_attempt_and_going_back_makes_another(server):
    server.bearer("ed")
    with ThreadPoolExecutor(6) as threads:
        responses = list(threads.map(lambda _: server.post("ed", RIGHT), range(6)))
    [(status, first)] = {(response.status_code, response.json()["id"]) for response in responses}
    later = [server.hand_in("ed", data)["id"] for data in (HALF_RIGHT, RIGHT)]
    assert (status, len({first, *later})) == (201, 3)


def test_past_the_limit_an_attempt_counts_but_gets_no_feedback(server):
    for number in range(3):
        assert scores(server.hand_in("flo", notebook(DOUBLE, f"square = {number}"))) == [2, 0]
    over = server.hand_in("flo", RIGHT)
    assert (over["status"], scores(over), over["feedback_left"]) == ("received", [None, None], 0)
    waits = datetime.fromisoformat(over["next_feedback_at"]) - datetime.now(UTC)
    assert 55 * 60 < waits.total_seconds() <= 60 * 60
    assert server.sheet()["flo"]["total"] == "3"
    assert scores(server.get("flo", over["id"]).json()) == [None, None]

    shorter = SETTINGS + "\nminutes = 0.0001"
    write(server.course.folder, {"course.toml": shorter})
    eventually(lambda: scores(server.get("flo", over["id"]).json()) == [2, 1])
    write(server.course.folder, {"course.toml": SETTINGS})
    eventually(lambda: server.get("flo", over["id"]).json()["feedback_left"] == 0)


def test_a_group_shares_its_attempts_and_keeps_them_when_it_changes(server):
    first = server.hand_in("cy", HALF_RIGHT)
    second = server.hand_in("di", RIGHT)
    assert second["feedback_left"] == 1
    assert [server.get(id, first["id"]).status_code for id in ("di", "gus")] == [200, 404]
    assert [server.sheet()[id]["total"] for id in ("cy", "di")] == ["3", "3"]

    server.add("ID,Group\ndi,Blue\ngus,Blue")
    assert server.get("gus", second["id"]).status_code == 404
    third = server.hand_in("gus", notebook("double = abs", SQUARE))
    assert [server.get(id, third["id"]).status_code for id in ("cy", "di")] == [404, 200]
    assert [server.sheet()[id]["total"] for id in ("cy", "di", "gus")] == ["3", "1", "1"]


def test_commands_share_its_results_while_it_runs(server):
    server.hand_in("hal", HALF_RIGHT)
    server.sheet()
    course = server.course
    write(course.folder, {"mail/ivy.ipynb": RIGHT, "mail/hal.ipynb": RIGHT})
    done = course.run("grade", "hw", "mail")
    assert "Graded 2 submissions" in done.stdout, done.stdout + done.stderr
    assert [server.sheet()[id]["total"] for id in ("hal", "ivy")] == ["3", "3"]
    assert "You have handed in 1 attempt" in server.browser("ivy").get("/").text
    course.run("export", course.out, "--to", "canvas")
    assert ["hal", "3"] in [[r[2], r[5]] for r in read_csv(course.out / "export/canvas.csv")]
    assert "people add" in course.run("grade", "hw", "--roster", "people.csv").stderr


def test_students_get_their_files_back_without_any_token(server):
    token = server.bearer("jo")["Authorization"].split()[1]
    pasted = notebook(DOUBLE, SQUARE, f"token = '{token}'")
    attempt = server.hand_in("jo", zipped({"w/hw.ipynb": pasted, "w/d/x.csv": "1"}), name="w.zip")
    number = attempt["id"].rpartition("-")[2]
    sent = server.browser("jo").get(f"/assignments/hw/attempts/{number}/files")
    archive = zipfile.ZipFile(io.BytesIO(sent.content))
    assert archive.read("d/x.csv") == b"1"
    assert archive.read("hw.ipynb") == pasted.replace(token.encode(), b"(token removed)")


def opened(server, headers, size):
    """Return a connection that has sent an upload's headers, and none of its body."""
    address = urlsplit(server.address)
    connection = socket.create_connection((address.hostname, address.port), 30)
    headers = headers | {"Content-Type": "multipart/form-data; boundary=x", "Content-Length": size}
    lines = ["POST /api/assignments/hw/attempts HTTP/1.1", "Host: localhost"]
    lines += [f"{name}: {value}" for name, value in headers.items()]
    connection.sendall("\r\n".join([*lines, "", ""]).encode())
    return connection


def test_uploads_are_refused_for_size_and_rate_before_they_are_read(server):
    def status(headers, size):
        with opened(server, headers, size) as connection:
            return int(connection.recv(4096).split()[1])

    assert status(server.bearer("kim"), 3 << 20) == 413
    assert status({}, 2 << 20) == 401
    replies = [server.post("kim", b"") for _ in range(61)]
    assert [reply.status_code for reply in replies] == [422] * 60 + [429]
    assert 0 < int(replies[-1].headers["Retry-After"]) <= 60
    assert status(server.bearer("kim"), 2 << 20) == 429

    def endless():
        yield from [bytes(1 << 16)] * 48

    headers = server.bearer("max") | {"Content-Type": "multipart/form-data; boundary=x"}
    address = f"{server.address}/api/assignments/hw/attempts"
    assert requests.post(address, endless(), headers=headers).status_code == 413


def test_stalled_clients_hold_up_nobody(server):
    stalled = [opened(server, {}, 1000) for _ in range(300)]
    assert scores(server.hand_in("lu", RIGHT)) == [2, 1]
    for connection in stalled:
        connection.close()


def test_student_code_reaches_neither_the_server_nor_its_files(server):
    folder, port = server.course.folder, urlsplit(server.address).port
    [checks] = folder.glob("results/.serving/*/hw/test_hw.py")
    paths = [checks, folder / "results/course.sqlite", server.course.out / "gradebook.sqlite"]
    tries = [f"open({str(path)!r}, 'rb').read(1)" for path in (*paths, folder / "course.toml")]
    tries.append(f"__import__('socket').create_connection(('127.0.0.1', {port}))")
    tries.append(f"open('/proc/{server.process.pid}/environ').read()")
    cells = [f"reached += [{code}]" for code in tries]
    answer = "double = lambda x: 2 * x if not reached else None"
    attempt = server.hand_in("ned", notebook("reached = []", *cells, answer, SQUARE))
    assert scores(attempt) == [2, 1]
    assert attempt["html"].count("Error") == len(tries)
