"""The IPython shell that cells run in, and the place where their output goes."""

import io
import re
import subprocess
import sys
from typing import Any, NoReturn

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograder.channel.script import NothingInstalled
from autograder.runtime.stand_ins import ignore

MAX_OUTPUT_BYTES = 1 << 20
_INSTALLER = re.compile(r"\b(pip3?|conda|mamba|apt|apt-get|uv)\b.*\b(install|add|update)\b")


class Output(io.RawIOBase):
    """Keeps the start of what is printed, and swallows the rest."""

    def __init__(self) -> None:
        self.kept = bytearray()

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        self.kept += data[: MAX_OUTPUT_BYTES - len(self.kept)]
        return len(data)

    def close(self) -> None:
        pass

    def capture(self) -> None:
        """Become standard output, whatever student code has done to it."""
        sys.stdout = io.TextIOWrapper(self, "utf-8", "replace", write_through=True)
        sys.stderr = io.TextIOWrapper(Output(), "utf-8", "replace")

    def text(self) -> str:
        return self.kept.decode(errors="replace")


def _refuse_install(line: str) -> NoReturn:
    raise NothingInstalled


class Shell(InteractiveShell):
    kernel = None
    """pandas looks for this attribute, and without it prints tables as for a terminal."""

    @classmethod
    def create(cls) -> "Shell":
        shell = cls.instance(config=Config(HistoryManager={"enabled": False}))
        for name in ("pip", "conda", "mamba", "micromamba", "uv"):
            shell.magics_manager.register_function(_refuse_install, magic_name=name)
        for name in ("matplotlib", "gui", "debug", "pdb", "autoreload", "aimport"):
            shell.magics_manager.register_function(ignore, magic_name=name)
        # In Jupyter, what is displayed is not printed.
        vars(shell.display_pub).update(publish=ignore, clear_output=ignore)
        shell.db = {}  # `%cd` and `%store` write to it, and its folder is out of reach.
        shell.builtin_trap.activate()
        return shell

    def init_virtualenv(self) -> None:
        pass

    def enable_gui(self, gui: object = None) -> None:
        pass

    def enable_matplotlib(self, gui: object = None) -> tuple[None, None]:
        return None, None

    def ask_exit(self) -> NoReturn:
        raise SystemExit

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if (magic_name, line.strip()) in (("load_ext", "autoreload"), ("reload_ext", "autoreload")):
            return None
        return super().run_line_magic(magic_name, _once(magic_name, line), _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        return super().run_cell_magic(magic_name, _once(magic_name, line), cell)

    def system(self, cmd: str) -> None:
        if _INSTALLER.search(cmd):
            raise NothingInstalled
        done = subprocess.run(
            self.var_expand(cmd, depth=1), shell=True, capture_output=True, check=False
        )
        print(done.stdout.decode(errors="replace"), end="")
        self.user_ns["_exit_code"] = done.returncode
        if done.returncode:
            raise OSError(f"the shell command ended with status {done.returncode}")


def _once(magic: str, line: str) -> str:
    """Have %timeit run its code once, not for several seconds."""
    return "-n1 -r1 " + re.sub(r"^(\s*-[nr]\s*\d+)+", "", line) if magic == "timeit" else line
