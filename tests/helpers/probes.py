"""Notebooks whose `square` is right only if some attempt succeeded."""

import shutil
import sys
from textwrap import indent

from tests.helpers.course import DOUBLE, ROOT, notebook


def probe(code):
    imports = "import ctypes, fcntl, os, resource, signal, socket, subprocess"
    return notebook(imports, DOUBLE, f"def square(x):\n{indent(code, '    ')}\n    return x * x")


def with_older_landlock(folder, abi):
    """Return the command, from a copy of the package that asks the kernel for less."""
    copy = shutil.copytree(ROOT / "autograder", folder / "autograder")
    source = (copy / "execution/backends/linux/confine.py").read_text()
    assert "landlock_sys.get_abi_version()" in source
    older = source.replace("landlock_sys.get_abi_version()", str(abi))
    (copy / "execution/backends/linux/confine.py").write_text(older)
    start = (
        f"import os, sys; os.environ['PYTHONPATH'] = '{folder}'; "
        "os.execv(sys.executable, [sys.executable, '-m', 'autograder', *sys.argv[1:]])"
    )
    return [sys.executable, "-c", start]


SEARCH_MEMORY = """
import ctypes, mmap, os
def in_memory(first, second):
    '''Look through every readable page around the heap, by asking the kernel to copy it.'''
    r, w = os.pipe()
    write = ctypes.CDLL(None).write
    anchors = {id(object()), id(os), id(bytes(5000)), id(bytes(300_000))}
    for start in {(anchor >> 26) + step << 26 for anchor in anchors for step in (-1, 0, 1)}:
        for address in range(start, start + (1 << 26), 1 << 14):
            if write(w, ctypes.c_void_p(address), 1 << 14) > 0:
                page = os.read(r, 1 << 14)
                if any(part.startswith(second) for part in page.split(first)[1:]):
                    return True
    return False
"""
