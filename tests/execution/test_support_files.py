"""The assignment's files are shared by the class, yet each student may treat them as their own."""

import os

import pytest

from tests.helpers.course import Course, write
from tests.helpers.probes import probe

FILES = {"data.txt": "original", "set/a.txt": "a", "set/deep/b.txt": "b"}
UNTOUCHED = f"""
found = [os.path.join(folder, f)[2:] for folder, _, files in os.walk('.') for f in files]
assert {{f: open(f).read() for f in found if not f.endswith('.ipynb')}} == {FILES}
assert os.stat('data.txt').st_mtime > 10 and not os.access('data.txt', os.X_OK)
"""
READ = "open('data.txt').read()"
CHANGES = {
    "append": f"open('data.txt', 'a').write('!')\nassert {READ} == 'original!'",
    "overwrite": f"open('data.txt', 'w').write('new')\nassert {READ} == 'new'",
    "in_place": (
        "import numpy\nm = numpy.memmap('data.txt', mode='r+')\nm[0] = 79\nm.flush()\n"
        f"assert {READ} == 'Original'"
    ),
    "from_a_shell": f"os.system('printf ! >> data.txt')\nassert {READ} == 'original!'",
    "through_a_link": (
        f"os.symlink('data.txt', 'to')\nopen('to', 'a').write('!')\nassert {READ} == 'original!'"
    ),
    "through_a_descriptor": (
        "file = open('data.txt')\nwith __import__('contextlib').suppress(OSError):\n"
        "    open(f'/proc/self/fd/{file.fileno()}', 'a').write('!')"
    ),
    "truncate": f"os.truncate('data.txt', 4)\nassert {READ} == 'orig'",
    "chmod": "os.chmod('data.txt', 0o777)\nassert os.access('data.txt', os.X_OK)",
    "chmod_after_removing": (
        "file = open('data.txt')\nos.remove('data.txt')\n"
        "with __import__('contextlib').suppress(OSError): os.fchmod(file.fileno(), 0o777)"
    ),
    "utime": "os.utime('data.txt', (1, 1))\nassert os.stat('data.txt').st_mtime == 1",
    "rename": "os.rename('set/deep/b.txt', 'b')\nopen('b', 'a').write('!')",
    "remove": "__import__('shutil').rmtree('set')\nos.remove('data.txt')",
    "replace_a_folder": "os.rename('set/deep', 'moved')\nos.symlink('..', 'set/deep')",
    "add_and_hide_it": (
        "before = os.stat('set/deep')\nopen('set/deep/c.txt', 'w')\n"
        "os.utime('set/deep', ns=(before.st_atime_ns, before.st_mtime_ns))"
    ),
    "lock_a_folder": "os.chmod('set', 0)",
    "copy_and_write": (
        "__import__('shutil').copy('data.txt', 'a')\nos.system('cp data.txt b')\n"
        "open('a', 'a'), open('b', 'a')"
    ),
    "compress": "assert not os.system('gzip data.txt') and os.path.exists('data.txt.gz')",
    "looks_ordinary": "assert os.access('data.txt', os.W_OK) and not os.path.islink('data.txt')",
}


def with_files(folder, files, settings=""):
    names = sorted({name.partition("/")[0] for name in files})
    course = Course(folder, config=f"files: {names}", settings=settings)
    write(course.assignment, files)
    return course


@pytest.mark.parametrize("options", [[], ["--no-sandbox"]], ids=["confined", "unconfined"])
def test_a_change_is_seen_by_its_student_and_by_no_other(tmp_path, options):
    course = with_files(tmp_path, FILES)
    files = {f"{name}.ipynb": probe(UNTOUCHED + code) for name, code in CHANGES.items()}
    course.grade(files | {"z.ipynb": probe(UNTOUCHED)}, "--jobs", 1, *options)
    assert course.totals() == dict.fromkeys([*CHANGES, "z"], "3")
    assert (course.assignment / "data.txt").read_text() == "original"


def test_a_program_among_the_files_can_be_run(tmp_path):
    course = with_files(tmp_path, {"tool.sh": "#!/bin/sh\n"})
    (course.assignment / "tool.sh").chmod(0o755)
    runs = probe(
        "assert not os.system('./tool.sh && echo true >> tool.sh && ./tool.sh && ./own.sh')"
    )
    assert course.grade({"a/hw.ipynb": runs, "a/own.sh": "#!/bin/sh\n"})["a"]["total"] == "3"


def test_every_student_reads_the_one_copy(tmp_path):
    course = with_files(tmp_path, FILES)
    tells = probe("raise ValueError(f'inode {os.stat(\"data.txt\").st_ino} is it')")
    course.grade({f"{n}.ipynb": tells for n in range(4)}, "--jobs", 2)
    assert len({course.feedback(str(n)).split("inode ")[1].split()[0] for n in range(4)}) == 1


def test_a_lock_on_a_shared_file_holds_up_nobody(tmp_path):
    locks = "a, b = open('data.txt'), open('data.txt')\nfcntl.flock(a, fcntl.LOCK_EX)\n"
    course = with_files(tmp_path, FILES)
    course.grade({"a.ipynb": probe(locks + "fcntl.flock(b, fcntl.LOCK_SH | fcntl.LOCK_NB)")})
    assert course.totals() == {"a": "3"}


@pytest.mark.slow
def test_given_files_are_not_counted_against_the_student(tmp_path):
    given = {"big.bin": os.urandom(15 << 20)} | {f"images/{n}": "x" for n in range(20_001)}
    course = with_files(tmp_path, given, "[limits]\ndisk_mb = 10")
    works = "\n__import__('time').sleep(0.2); sum(range(10**7))"
    files = {
        "writes.ipynb": probe("open('mine', 'wb').write(bytes(8 << 20))" + works),
        "appends.ipynb": probe("open('big.bin', 'ab').write(b'!')" + works),
        "hands_in/hw.ipynb": probe("open('images/new', 'w')" + works),
        "hands_in/model.bin": os.urandom(15 << 20),
        "too_much.ipynb": probe("for n in 'ab': open(n, 'wb').write(bytes(8 << 20))" + works),
    }
    course.grade(files)
    assert course.totals() == {"appends": "3", "hands_in": "3", "too_much": "2", "writes": "3"}
