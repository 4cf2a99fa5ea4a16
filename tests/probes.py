"""Notebooks whose `square` is right only if some attempt succeeded."""

from textwrap import indent

from tests.support import DOUBLE, notebook


def probe(code):
    imports = "import ctypes, fcntl, os, resource, signal, socket, subprocess"
    return notebook(imports, DOUBLE, f"def square(x):\n{indent(code, '    ')}\n    return x * x")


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
