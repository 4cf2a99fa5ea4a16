"""Real copies of other graders, each in an environment of its own."""

import hashlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import platformdirs
import uv


class Peer:
    def __init__(self, *requirements, python=sys.executable):
        key = hashlib.sha256(repr((requirements, python, sys.version)).encode()).hexdigest()[:12]
        cache = platformdirs.user_cache_path("autograder", ensure_exists=True)
        self.folder = cache / f"peer-{key}"
        if not self.folder.exists():
            with tempfile.TemporaryDirectory(dir=cache) as staging:
                new = Path(staging, "env")
                for command in (
                    ["venv", "--relocatable", "--python", python, new],
                    ["pip", "install", "--compile-bytecode", "-p", new, *requirements],
                ):
                    subprocess.run([uv.find_uv_bin(), "-q", *command], check=True)
                if not self.folder.exists():
                    new.rename(self.folder)

    def run(self, program, *arguments, cwd):
        programs = self.folder / "bin"
        environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.defpath}"}
        environment.pop("PYTHONPATH", None)
        command = [programs / program, *map(str, arguments)]
        done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


def nbgrader():
    return Peer("nbgrader==0.9.6", "numpy")
