"""Grading on a real Dask scheduler and workers, which these tests start on loopback."""

import contextlib
import os
import shutil
import socket
import subprocess
import time

import psutil
import pytest

from tests.helpers.course import COMMAND, RIGHT, ROOT, write
from tests.helpers.dask_cluster import Cluster
from tests.helpers.probes import probe
from tests.helpers.slow_class import expected_totals, recorded, slow_class

pytestmark = pytest.mark.slow


@pytest.fixture
def cluster(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("cluster"), stack)


def test_a_cluster_gives_local_scores_even_if_a_worker_is_killed(course, cluster):
    doomed, survivor = cluster.add_worker("first"), cluster.add_worker("second")
    port = cluster.address.rpartition(":")[2]
    files = slow_class(40) | {"z.ipynb": probe(f"socket.create_connection(('127.0.0.1', {port}))")}
    write(course.folder / "class", files)
    command = [*COMMAND, "grade", "hw", "class", "--scheduler", cluster.address]
    run = subprocess.Popen(command, cwd=course.folder, stdout=subprocess.PIPE, text=True)
    while recorded(course) < 8 and run.poll() is None:
        time.sleep(0.01)
    # The workers must manage without the TA's files.
    moved = course.assignment.rename(course.folder / "elsewhere")
    doomed.kill()
    assert "Graded 41 submissions" in run.communicate()[0]
    assert course.totals() == expected_totals(40) | {"z": "2"}
    assert psutil.Process(survivor.pid).children() == []
    moved.rename(course.assignment)
    course.run("grade", "hw", "class", "--out", "local")
    assert (course.folder / "local/scores.csv").read_text() == (
        course.out / "scores.csv"
    ).read_text()


def test_a_worker_with_another_version_is_refused_by_name(course, cluster, tmp_path):
    copy = shutil.copytree(ROOT / "autograder", tmp_path / "lib/autograder")
    write(copy, {"extra.py": "changed = True"})
    cluster.add_worker("stale", env=os.environ | {"PYTHONPATH": str(copy.parent)})
    write(course.folder, {"a.ipynb": RIGHT})
    done = course.run("grade", "hw", "a.ipynb", "--scheduler", cluster.address)
    assert done.returncode == 2
    assert "Worker stale is refused: it runs another version" in done.stderr


def test_a_worker_that_lacks_a_package_is_refused_by_name(course, cluster, tmp_path):
    cluster.add_worker("bare")
    write(tmp_path, {"a.ipynb": RIGHT, "lib/only_here-1.0.dist-info/METADATA": ""})
    write(course.assignment, {"assignment.toml": "packages = ['only-here']"})
    ours = os.environ | {"PYTHONPATH": str(tmp_path / "lib")}
    done = course.run("grade", "hw", "a.ipynb", "--scheduler", cluster.address, env=ours)
    assert "Worker bare is refused: it lacks only-here" in done.stderr


def test_an_unreachable_scheduler_is_a_clear_error(course):
    write(course.folder, {"a.ipynb": RIGHT})
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{not_listening.getsockname()[1]}"
        done = course.run("grade", "hw", "a.ipynb", "--scheduler", address)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert f"No scheduler answers at {address}" in done.stderr


def test_losing_the_scheduler_is_one_line_and_keeps_what_was_graded(course, cluster):
    cluster.add_worker("only")
    write(course.folder / "class", slow_class(40))
    command = [*COMMAND, "grade", "hw", "class", "--scheduler", cluster.address]
    run = subprocess.Popen(command, cwd=course.folder, stderr=subprocess.PIPE, text=True)
    while recorded(course) < 2 and run.poll() is None:
        time.sleep(0.01)
    cluster.scheduler.kill()
    said = f"autograder: Lost the scheduler at {cluster.address}. A rerun carries on.\n"
    assert (run.communicate()[1], run.returncode) == (said, 2)
    assert "had not changed" in course.run("grade", "hw", "class").stdout
    assert course.totals() == expected_totals(40)


@pytest.mark.parametrize(
    ("variables", "complaint"),
    [
        ({}, "needs DASK_DISTRIBUTED__COMM__TLS__CA_FILE"),
        ({"DASK_DISTRIBUTED__COMM__TLS__CA_FILE": "ca.pem"}, "names ca.pem, which does not exist"),
    ],
)
def test_a_missing_certificate_is_named(course, variables, complaint):
    write(course.folder, {"a.ipynb": RIGHT})
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"tls://127.0.0.1:{not_listening.getsockname()[1]}"
        done = course.run(
            "grade", "hw", "a.ipynb", "--scheduler", address, env=os.environ | variables
        )
    assert (done.returncode, complaint in done.stderr) == (2, True)
