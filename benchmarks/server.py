"""The course server, over HTTP, with confinement on."""

import contextlib
import json
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from statistics import median, quantiles
from types import SimpleNamespace

import psutil
import requests
from msgspec.structs import replace

from autograder.execution.child.seeding import derived
from autograder.formats.load import load_assignment
from autograder.lms.roster import stored_roster
from autograder.model.attempt import Contents, Sender
from autograder.store.course import CourseStore
from autograder.store.gradebook import Gradebook
from autograder.store.keys import KeyKind
from benchmarks import peers
from benchmarks.course import ASSIGNMENT, varied
from benchmarks.measure import ENVIRONMENT, autograder, require, show, timed
from benchmarks.workloads import LIGHT
from tests.helpers.course import ESSAY, ROOT, RUBRIC, with_essay, write
from tests.helpers.server import Server, eventually, scores


def percentile(times: list[float], which: int) -> float:
    return quantiles(times, n=100, method="inclusive")[which - 1]


def ms(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms"


class Class:
    """A course with students s0, s1 and so on, who each have a token."""

    def __init__(self, folder: Path, size: int, *assignments: str) -> None:
        roster = "ID,Name\n" + "".join(f"s{n},Sample {n}\n" for n in range(size))
        files = {"course.toml": f"assignments = {list(assignments)}", "class.csv": roster}
        write(folder, files | {"ta.csv": "ID\ntam"})
        autograder("people", "add", "class.csv", cwd=folder)
        autograder("people", "add", "ta.csv", "--role", "instructor", cwd=folder)
        with contextlib.closing(CourseStore(folder / "results")) as store, store.transaction():
            self._tokens = [store.keys.issue(n + 1, KeyKind.TOKEN) for n in range(size)]
        self.server = Server(
            SimpleNamespace(folder=folder), settings=files["course.toml"], roster=""
        )

    @contextlib.contextmanager
    def served(self):
        self.server.start(env=ENVIRONMENT)
        try:
            yield self.server
        finally:
            self.server.stop()

    def hand_in(self, student: int, data: bytes, to: str = "hw") -> tuple[float, float, dict]:
        """Return the seconds to the receipt and to the feedback, and the attempt."""
        address, started = f"{self.server.address}/api", time.perf_counter()
        with requests.Session() as client:
            client.trust_env = False
            client.headers["Authorization"] = f"Bearer {self._tokens[student]}"
            files = {"file": ("hw.ipynb", data)}
            attempt = client.post(f"{address}/assignments/{to}/attempts", files=files).json()
            receipt = time.perf_counter() - started
            while attempt["status"] in ("queued", "grading"):
                attempt = client.get(f"{address}/attempts/{attempt['id']}?wait=20").json()
                time.sleep(0.25 if attempt["status"] in ("queued", "grading") else 0)
        require(attempt["status"] == "graded", f"an attempt is {attempt['status']}")
        return receipt, time.perf_counter() - started, attempt


def feedback(folder: Path, size: int) -> None:
    """Upload to feedback on a light notebook, one after another from the server's start"""
    bundle = LIGHT.write_otter(folder)
    sample = LIGHT.write_class(folder / "class", 1) / "s0.ipynb"
    theirs = median(peers.otter_run(bundle, sample) for _ in range(5))
    show("otter run", f"{theirs:.2f} s")
    LIGHT.write_pytest(folder)
    bundle.with_suffix(".toml").write_text(f"packages = {LIGHT.packages}")
    students = Class(folder, size, "hw", bundle.name)
    notebooks = [LIGHT.submission(n) for n in range(size)]
    for form, name in (("pytest checks", "hw"), ("Otter bundle", bundle.stem)):
        with students.served():
            times = [students.hand_in(n, data, name)[1] for n, data in enumerate(notebooks)]
        worst = percentile(times, 95)
        figures = f"first {ms(times[0])}, median {ms(median(times))}, p95 {ms(worst)}"
        show(form, f"{figures}, {theirs / worst:.1f}x")


def course_feedback(folder: Path, size: int) -> None:
    """Upload to feedback on ridge-lasso-svm, less the same student's code run bare"""
    for name in (ASSIGNMENT.name, "course"):
        for copy in ("solutions", "bare"):
            shutil.copytree(ASSIGNMENT.with_name(name), folder / copy / name)
    # The bare side has to make the calls of practice, and not those of the grade.
    settings = folder / "bare" / ASSIGNMENT.name / "assignment.toml"
    seed = derived("practice", load_assignment(ASSIGNMENT).settings.seed)
    settings.write_text(re.sub(r"seed = \d+", f"seed = {seed}", settings.read_text()))
    notebooks = {f"s{n}.ipynb": varied(n) for n in range(size // 2)}
    bare = [sys.executable, "-m", "benchmarks.bare", settings.parent]
    bare += [write(folder / "class", notebooks), folder / "calls"]
    subprocess.run(bare, cwd=ROOT, env=ENVIRONMENT, check=True)
    alone = json.loads(subprocess.check_output([*bare, "0/1"], cwd=ROOT, env=ENVIRONMENT))
    students = Class(folder, size, ASSIGNMENT.name)
    extra = []
    with students.served():
        for student, (name, data) in enumerate(notebooks.items()):
            extra.append(students.hand_in(student, data, ASSIGNMENT.name)[1] - alone[name])
            time.sleep(alone[name] + 0.2)  # Its grade is over by then, so that each runs alone.
    show("the student's own code", f"median {ms(median(alone.values()))}")
    figures = f"median {ms(median(extra))}, p95 {ms(percentile(extra, 95))}"
    show("above that", f"first {ms(extra[0])}, {figures}")


def rush(folder: Path, size: int) -> None:
    """A class hands in a light notebook within a minute"""
    LIGHT.write_pytest(folder)
    students = Class(folder, count := 5 * size, "hw")
    notebooks = [LIGHT.submission(n) for n in range(count)]
    with students.served() as server, ThreadPoolExecutor(count) as clients:
        started, sent = time.monotonic(), []
        for student, data in enumerate(notebooks):
            time.sleep(max(started + 60 * student / count - time.monotonic(), 0))
            sent.append(clients.submit(students.hand_in, student, data))
        receipts, waits, attempts = zip(*(future.result() for future in sent), strict=True)
        sheet = server.sheet()
        done = time.monotonic() - started
    totals = [float(sheet[f"s{n}"]["total"]) for n in range(count)]
    require(totals == [sum(scores(attempt)) for attempt in attempts], "a grade is lost or wrong")
    show(f"{count} receipts", f"median {ms(median(receipts))}, p99 {ms(percentile(receipts, 99))}")
    show("feedback", f"median {ms(median(waits))}, p95 {ms(percentile(waits, 95))}")
    show("every grade stored", f"after {done:.0f} s")


def _fill(folder: Path, graded: Gradebook) -> None:
    """Give every student an attempt, with the results of one of those that really ran."""
    models = [
        (attempt.result, graded.practice.result(attempt.id), graded.own_code(attempt.id))
        for attempt in graded.attempts(None)
    ]
    with contextlib.closing(Gradebook(folder)) as book, book.transaction():
        checks, now = book.fact("fingerprint"), datetime.now(UTC)
        numbers = book.number_people(stored_roster(book.fact("roster")).people)
        for n, (person, number) in enumerate(numbers.items()):
            result, practice, code = models[n % len(models)]
            sender = Sender(person.id, person.name, time=now, people=(number,))
            id = book.add_attempt(sender, Contents("hw.ipynb", {"hw.ipynb": _essay(n)}), "").id
            *automatic, essay = result.questions
            own = (*automatic, replace(essay, answer=f"Answer {n} of {folder.name}. " * 20))
            book.add_result(id, checks, 0, replace(result, questions=own), code)
            book.practice.grant(id, now)
            book.practice.add_result(id, checks, practice)


def _essay(student: int) -> bytes:
    return with_essay(f"Answer $x_{{{student}}}$.", LIGHT.imports, *LIGHT.answers(student))


def term(folder: Path, size: int) -> None:
    """Pages in a large course: the slowest of five loads, each just after a hand-in or a mark"""
    first = LIGHT.write_pytest(folder, extra=ESSAY, settings=RUBRIC)
    names = ["hw", *(f"hw{n}" for n in range(2, 11))]
    for name in names[1:]:
        copy = shutil.copytree(first, first.with_name(name))
        (copy / "hw.ipynb").rename(copy / f"{name}.ipynb")
    students = Class(folder, count := 25 * size, *names)
    with students.served() as server:
        for student in range(50):
            students.hand_in(student, _essay(student + count))
        server.sheet()
    with contextlib.closing(Gradebook(folder / "results/hw")) as graded:
        for name in names[::-1]:
            _fill(folder / "results" / name, graded)

    times: dict[str, list[float]] = {}
    with students.served() as server:
        student, staff = server.browser("s77"), server.browser("tam")
        eventually(lambda: staff.get("/staff").text.count("needs marking") == len(names), 300)
        home = "/staff/assignments/hw"
        pages = [(student, path) for path in ("/", "/assignments/hw", "/account")]
        pages += [(staff, path) for path in ("/staff", "/staff/people", "/staff/gradebook")]
        own = ("/", "/student?id=s1", "/mark?question=essay", "/groups", "/causes", "/report")
        pages += [(staff, home + path) for path in (*own, "/exports", "/scores.csv")]
        for n, (browser, path) in enumerate(5 * pages):
            students.hand_in(n, _essay(n + 2 * count))
            times.setdefault(path, []).append(timed(lambda b=browser, p=path: _load(b, p)))
        for _ in range(20):
            page = _load(staff, f"{home}/mark?question=essay").partition('data-kind="Mark"')[2]
            page = page.partition("</form>")[0]
            form = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page))
            form |= {"item": re.findall(r'name="item" value="(.*?)"', page)[0], "comment": ""}
            taken = timed(lambda f=form: _load(staff, f"{home}/decide", f))
            times.setdefault("saving a mark", []).append(taken)
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        workers = sum(
            p.memory_full_info().pss for p in psutil.Process(server.process.pid).children(True)
        )
    for what, taken in times.items():
        show(what.replace(home, "class "), f"{ms(max(taken))} (median {ms(median(taken))})")
    peak = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) >> 10
    show(
        f"{count} students, {count * len(names)} attempts", f"{peak} MB; workers {workers >> 20} MB"
    )


def _load(browser: requests.Session, path: str, form: dict | None = None) -> str:
    headers = {"Accept": "application/json"} if form else {}
    response = browser.request("POST" if form else "GET", path, data=form, headers=headers)
    require(response.ok, f"{path} gave {response.status_code}")
    return response.text
