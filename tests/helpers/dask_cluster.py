"""A real Dask scheduler and workers, on loopback."""

import json
import subprocess
import sys

import distributed


class Cluster:
    def __init__(self, folder, stack):
        self._folder, self._stack = folder, stack
        file = folder / "scheduler.json"
        self.scheduler = self._dask(
            "scheduler",
            "--port",
            "0",
            "--dashboard-address",
            "127.0.0.1:0",
            "--scheduler-file",
            file,
        )
        self._client = stack.enter_context(distributed.Client(scheduler_file=file, timeout=60))
        self.address = json.loads(file.read_text())["address"]

    def _dask(self, *arguments, **options):
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
        ]
        process = subprocess.Popen(command, cwd=self._folder, stderr=subprocess.DEVNULL, **options)
        self._stack.callback(process.wait)
        self._stack.callback(process.kill)
        return process

    def add_worker(self, name, **options):
        size = len(self._client.nthreads())
        settings = ["--nthreads", "1", "--no-nanny", "--name", name, "--local-directory", name]
        worker = self._dask(
            "worker", self.address, *settings, "--dashboard-address", "127.0.0.1:0", **options
        )
        self._client.wait_for_workers(size + 1, timeout=60)
        return worker
