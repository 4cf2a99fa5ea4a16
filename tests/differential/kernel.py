"""Runs cases in a real ipykernel, which has no network."""

import ast
import contextlib
import os
import queue
import sys
import tempfile
from pathlib import Path

from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec

from tests.differential.recording import NOTEBOOK_FILE, recorded

CELL_SECONDS = 30
WITHOUT_NETWORK = """
import errno, os, socket, sys, pyseccomp as seccomp
rules = seccomp.SyscallFilter(seccomp.ALLOW)
for family in (socket.AF_INET, socket.AF_INET6, socket.AF_PACKET):
    rules.add_rule(seccomp.ERRNO(errno.ENETUNREACH), "socket", seccomp.Arg(0, seccomp.EQ, family))
rules.load()
os.execv(sys.executable, [sys.executable, "-m", "ipykernel_launcher", *sys.argv[1:]])
"""
START_AFRESH = """
get_ipython().reset()
get_ipython().execution_count = 1
__import__("os").chdir({folder!r})
# The grader's default, as docs/jupyter.md says. Python's own cannot reach a notebook's functions.
__import__("multiprocessing").set_start_method("fork", force=True)
__import__("os").environ["HOME"] = {folder!r}
"""


class Unfinished(Exception):
    """The kernel hung or died, so this case shows nothing."""


class Kernel:
    def __init__(self):
        self._home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        home = self._home.name
        self._manager = KernelManager(transport="ipc", ip=f"{home}/ipc")
        argv = [sys.executable, "-c", WITHOUT_NETWORK, "-f", "{connection_file}"]
        self._manager._kernel_spec = KernelSpec(argv=argv, language="python")
        environment = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
            "HOME": home,
            "TMPDIR": home,
            "LANG": "C.UTF-8",
            "PYTHONHASHSEED": "0",
            # Sums come out the same to the last digit only if they are split in the same way.
            **{f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "OPENBLAS", "MKL")},
            **{name: value for name, value in os.environ.items() if name == "OPENBLAS_CORETYPE"},
        }
        with open(os.devnull, "w") as null:
            self._manager.start_kernel(cwd=home, env=environment, stdout=null, stderr=null)
        self._client = self._manager.client()
        self._client.start_channels()
        self._client.wait_for_ready(60)

    def close(self):
        self._client.stop_channels()
        self._manager.shutdown_kernel(now=True)
        self._home.cleanup()

    def run(self, cells):
        """Return what the cells leave."""
        folder = tempfile.mkdtemp(dir=self._home.name)
        Path(folder, NOTEBOOK_FILE).touch()
        self._execute(START_AFRESH.format(folder=folder), silent=True)
        printed = "".join(self._execute(cell)[1] for cell in recorded(cells))
        reply, _ = self._execute("", silent=True, user_expressions={"left": "ascii(_left)"})
        try:
            text = reply["user_expressions"]["left"]["data"]["text/plain"]
        except KeyError:
            raise Unfinished from None
        return ast.literal_eval(ast.literal_eval(text)) | {"printed": printed}

    def _execute(self, code, **options):
        printed = []

        def keep(message):
            if message["msg_type"] == "stream" and message["content"]["name"] == "stdout":
                printed.append(message["content"]["text"])

        try:
            reply = self._client.execute_interactive(
                code,
                allow_stdin=False,
                stop_on_error=False,
                timeout=CELL_SECONDS,
                output_hook=keep,
                **options,
            )
        except TimeoutError, queue.Empty:
            raise Unfinished from None
        return reply["content"], "".join(printed)


def in_fresh_kernel(cells):
    with contextlib.closing(Kernel()) as kernel, contextlib.suppress(Unfinished):
        return kernel.run(cells)
    return None


def in_shared_kernel(cases):
    """Far quicker, but one case can affect the next, so a difference has to be confirmed."""
    left, pending = {}, list(cases)
    while pending:
        with contextlib.closing(Kernel()) as kernel, contextlib.suppress(Unfinished):
            while pending:
                name = pending.pop(0)
                left[name] = kernel.run(cases[name])
    return left
