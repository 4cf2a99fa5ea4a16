"""How time and memory grow: with workers, with the class, and with the size of one notebook."""

import http.cookiejar
import os
import re
import subprocess
import threading
import urllib.parse
import urllib.request
from contextlib import ExitStack, suppress
from pathlib import Path
from statistics import median

import psutil

import autograder as api
from benchmarks.measure import (
    COMMAND,
    ENVIRONMENT,
    autograder,
    grade,
    on_core,
    require,
    show,
    timed,
)
from benchmarks.workloads import LIGHT
from tests.helpers.course import (
    CHECKS,
    DOUBLE,
    ESSAY,
    RIGHT,
    RUBRIC,
    SQUARE,
    Course,
    cell,
    notebook,
    with_essay,
    write,
)
from tests.helpers.dask_cluster import Cluster


def start_up(folder: Path, size: int) -> None:
    """The command and the Python API"""
    show("autograder --help", f"{median(autograder('--help') for _ in range(9)):.2f} s")
    assignment = LIGHT.write_pytest(folder)
    for count in (1, size):
        submissions = LIGHT.write_class(folder / f"class{count}", count)
        seconds = timed(lambda s=submissions: api.grade(assignment, s, out=f"{s}-out"))
        show(f"autograder.grade, {count} light", f"{seconds:.2f} s")


def workers(folder: Path, size: int) -> None:
    """Two workers against one"""
    assignment = LIGHT.write_pytest(folder)
    submissions = LIGHT.write_class(folder / "class", 5 * size)

    def seconds(jobs: int) -> float:
        return grade(assignment, submissions, "--jobs", jobs).seconds

    core = min(os.sched_getaffinity(0))
    rounds = [(seconds(1), on_core(core, lambda: seconds(1)), seconds(2)) for _ in range(3)]
    free, held, two = map(median, zip(*rounds, strict=True))
    show(f"{5 * size} light notebooks, two workers", f"{two:.1f} s")
    show("one worker", f"{free:.1f} s, {free / two:.2f}x")
    show("one worker, held to one core", f"{held:.1f} s, {held / two:.2f}x")


def _watching_coordinator(peaks: list[int], stop: threading.Event) -> None:
    while not stop.wait(0.05):
        for child in psutil.Process().children():
            with suppress(psutil.Error, OSError, TypeError):
                status = Path(f"/proc/{child.pid}/status").read_text()
                peaks.append(int(re.search(r"VmHWM:\s*(\d+)", status)[1]) // 1024)


def large_class(folder: Path, size: int) -> None:
    """Large classes, an unchanged rerun, and export"""
    assignment = LIGHT.write_pytest(folder)
    for count in (5 * size, 50 * size):
        submissions = LIGHT.write_class(folder / f"class{count}", count)
        peaks, stop = [], threading.Event()
        threading.Thread(target=_watching_coordinator, args=(peaks, stop), daemon=True).start()
        run = grade(assignment, submissions)
        stop.set()
        show(
            f"{count} light notebooks",
            f"{run.seconds / count * 1000:.1f} ms each, coordinator {max(peaks)} MB",
        )
        show(
            "  unchanged rerun, with its report",
            f"{autograder('grade', assignment, submissions, '--out', run.out):.2f} s",
        )
        show("  export", f"{autograder('export', run.out, '--to', 'canvas'):.2f} s")


def large_inputs(folder: Path, size: int) -> None:
    """Large notebooks, and large arrays through the channel"""
    assignment = Course(folder / "plain").assignment
    for megabytes in (5, 50):
        picture = {"output_type": "display_data", "data": {"image/png": "A" * 10**6}}
        data = notebook(cell(DOUBLE, outputs=[picture] * megabytes), SQUARE)
        submissions = write(folder / f"{megabytes}", {f"s{n}.ipynb": data for n in range(10)})
        show(f"10 notebooks of {megabytes} MB", f"{grade(assignment, submissions).seconds:.1f} s")
    submissions = write(folder / "class", {"a.ipynb": RIGHT})
    for megabytes in (10, 100):
        checks = CHECKS.replace("size=3", f"size={megabytes * 125_000}")
        run = grade(Course(folder / f"arrays{megabytes}", checks=checks).assignment, submissions)
        require(run.totals == {"a": 3}, "the array did not cross")
        show(f"a {megabytes} MB array each way, to reference and student", f"{run.seconds:.1f} s")


def review(folder: Path, size: int) -> None:
    """The review pages: the slowest of five loads, each after a change"""
    assignment = LIGHT.write_pytest(folder, extra=ESSAY, settings=RUBRIC)
    files = {
        f"s{n}.ipynb": with_essay(f"Answer $x_{{{n}}}$.", LIGHT.imports, *LIGHT.answers(n))
        for n in range(10 * size)
    }
    out = grade(assignment, write(folder / "class", files)).out
    command = [COMMAND, "review", out, "--no-browser"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT) as server,
        ExitStack() as stack,
    ):
        stack.callback(server.terminate)
        address = re.search(r"http\S+", server.stdout.readline())[0]
        browser = urllib.request.build_opener(
            urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar())
        )
        browser.open(address)

        def fetch(path: str, form: dict[str, str] | None = None) -> str:
            data = form and urllib.parse.urlencode(form).encode()
            request = urllib.request.Request(
                urllib.parse.urljoin(address, path), data, {"Accept": "application/json"}
            )
            return browser.open(request).read().decode()

        times: dict[str, list[float]] = {}
        for _ in range(5):
            page = fetch("/mark?question=essay").partition('data-kind="Mark"')[2]
            page = page.partition("</form>")[0]
            form = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page))
            form |= {"item": re.findall(r'name="item" value="(.*?)"', page)[0], "comment": ""}
            times.setdefault("saving a mark", []).append(timed(lambda f=form: fetch("/decide", f)))
            for path in (
                "/",
                "/student?id=s1",
                "/mark?question=essay",
                "/groups",
                "/report",
                "/exports",
            ):
                times.setdefault(path, []).append(timed(lambda p=path: fetch(p)))
    for what, taken in times.items():
        show(f"{what}, {10 * size} students", f"{max(taken) * 1000:.0f} ms")


def cluster(folder: Path, size: int) -> None:
    """The coordinator's ceiling on Dask: its own CPU time for each submission"""
    assignment, count = LIGHT.write_pytest(folder), 5 * size
    submissions = LIGHT.write_class(folder / "class", count)
    with ExitStack() as stack:
        dask = Cluster(folder, stack)
        for name in ("first", "second"):
            dask.add_worker(name, env=ENVIRONMENT)
        processes = {
            "coordinator": psutil.Process(),
            "scheduler": psutil.Process(dask.scheduler.pid),
        }
        before = {name: sum(process.cpu_times()[:2]) for name, process in processes.items()}
        seconds = timed(
            lambda: api.grade(assignment, submissions, out=folder / "out", scheduler=dask.address)
        )
        show(f"{count} light notebooks, two workers on loopback", f"{seconds:.1f} s")
        for name, process in processes.items():
            used = sum(process.cpu_times()[:2]) - before[name]
            show(f"{name}", f"{used / count * 1000:.1f} ms each, so {count / used:.0f} a second")
