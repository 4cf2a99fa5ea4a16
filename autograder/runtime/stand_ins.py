"""Harmless replacements for what a notebook expects of a desktop: Otter, debuggers, /dev/shm."""

import ctypes
import mmap
import os
import random
import sys
import tempfile
from collections.abc import Callable
from types import ModuleType
from typing import Any

from autograder.runtime.imports import patch_on_import


def ignore(*args: object, **kwargs: object) -> None:
    pass


class Notebook:
    """`otter.Notebook` while grading. The grader decides what a check does."""

    on_check: Callable[[str], None] = staticmethod(ignore)

    def __init__(self, *args: object, **kwargs: object) -> None:
        pass

    def check(self, question: str, global_env: object = None) -> None:
        Notebook.on_check(str(question))

    check_all = export = to_pdf = run_plugin = add_plugin_files = staticmethod(ignore)


class OtterCase:
    """`otter.test_files.test_case`, which only has to remember its function here."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        self.function: Callable[..., object] = ignore

    def __call__(self, function: Callable[..., object]) -> "OtterCase":
        self.function = function
        return self


_entropy = random.Random(0)


def seed_everything(seed: int) -> None:
    """Make random code repeatable, even where it asks NumPy for a fresh generator."""
    _entropy.seed(seed)
    random.seed(seed)
    if np_random := sys.modules.get("numpy.random"):
        np_random.seed(seed % 2**32)


def install() -> None:
    otter, test_files = ModuleType("otter"), ModuleType("otter.test_files")
    vars(test_files).update(test_case=OtterCase)
    vars(otter).update(Notebook=Notebook, test_files=test_files, __path__=[], __version__="7")
    sys.modules.update({"otter": otter, "otter.test_files": test_files})

    sys.breakpointhook = ignore
    for debugger in ("pdb", "ipdb", "IPython.core.debugger"):
        patch_on_import(debugger, set_trace=ignore, post_mortem=ignore)
    patch_on_import("numpy.random.bit_generator", randbits=_entropy.getrandbits)


def install_semaphores() -> None:
    """Let `multiprocessing` work without /dev/shm, which all submissions would share."""
    import _multiprocessing
    import multiprocessing.heap
    import multiprocessing.pool
    import multiprocessing.synchronize

    real: Any = _multiprocessing.SemLock
    libc = ctypes.CDLL(None)
    free_slots: dict[int, list[int]] = {}
    pages = []

    def unnamed_semaphore(kind: int, value: int, maximum: int, name: str, unlink: bool) -> Any:
        slots = free_slots.setdefault(os.getpid(), [])
        if not slots:
            descriptor, _ = tempfile.mkstemp(prefix=".semaphores")
            os.ftruncate(descriptor, 1 << 16)
            pages.append(mmap.mmap(descriptor, 0))
            os.close(descriptor)
            start = ctypes.addressof(ctypes.c_char.from_buffer(pages[-1]))
            slots.extend(range(start, start + (1 << 16), 64))
        address = slots.pop()
        libc.sem_init(ctypes.c_void_p(address), 1, value)
        return real._rebuild(address, kind, maximum, None)

    vars(_multiprocessing)["SemLock"] = unnamed_semaphore
    multiprocessing.heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    # Only a fork inherits unnamed semaphores, and the functions that a notebook defines.
    fork = multiprocessing.get_context("fork")
    multiprocessing.set_start_method("fork")
    vars(multiprocessing).update(set_start_method=ignore, get_context=lambda method=None: fork)
