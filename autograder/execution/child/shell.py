"""The IPython shell that cells run in. docs/jupyter.md names each thing that it overrides."""

import ast
import functools
import re
import subprocess
import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, NoReturn

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
from traitlets.config import Config

from autograder.execution.child import given_cells, refusals
from autograder.execution.child.stand_ins import ignore
from autograder.execution.protocol.script import NothingInstalled

RunStatements = Callable[[list[ast.stmt], str, str, ExecutionResult], Awaitable[bool]]

_INSTALLER = re.compile(
    r"(^|&&|;)\s*(sudo +)?(\S+ +-m +)?"
    r"\S*\b(pip3?|conda|mamba|apt|apt-get|uv) +(\S+ +){0,4}install\b"
)
_MAY_BE_IPYTHON = re.compile(r"^\s*[%!,;/]|=[\s\\]*[%!]|\?", re.M)
INSTALLER_MAGICS = ("pip", "conda", "mamba", "micromamba", "uv")
NEED_A_SCREEN = (
    *("matplotlib", "gui", "debug", "pdb", "edit", "ed"),
    *("autosave", "clear", "connect_info", "less", "man", "more", "qtconsole", "subshell"),
)


class Compiler(CachingCompiler):
    """Lets the cell runner name and parse the notebook's own cells."""

    name_next: Callable[[str], str | None] = staticmethod(lambda raw_code: None)
    parse: Callable[[str, str], ast.Module | None] = staticmethod(lambda source, filename: None)

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return self.name_next(raw_code) or super().get_code_name(raw_code, transformed_code, number)

    def ast_parse(self, source: str, filename: str = "<unknown>", symbol: str = "exec") -> Any:
        return self.parse(source, filename) or super().ast_parse(source, filename, symbol)

    def __call__(self, source: Any, filename: str, symbol: str, *more: Any, **named: Any) -> Any:
        ready = given_cells.compiled(source, filename, symbol, self.flags)
        return ready or super().__call__(source, filename, symbol, *more, **named)


class _Transformers(TransformerManager):
    def __init__(self) -> None:
        super().__init__()
        self._own = self._all()
        self._transform_as_shipped = functools.cache(super().transform_cell)

    def _all(self) -> list[Any]:
        return [*self.cleanup_transforms, *self.line_transforms, *self.token_transformers]

    def transform_cell(self, cell: str) -> str:
        """The handout's cells were transformed before the fork, which holds for IPython's own."""
        is_as_shipped = self._all() == self._own
        return self._transform_as_shipped(cell) if is_as_shipped else super().transform_cell(cell)

    def do_token_transforms(self, lines: list[str]) -> Any:
        """Tokenising takes longer than most cells take to run, so plain Python is spared it."""
        plain = not _MAY_BE_IPYTHON.search("".join(lines))
        return lines if plain else super().do_token_transforms(lines)


class _UnseenDisplayHook(DisplayHook):
    """Keeps `_` and `Out`, and formats nothing."""

    def quiet(self) -> bool:
        cells = self.shell.history_manager.input_hist_parsed  # type: ignore[union-attr]
        return bool(cells and ";" in cells[-1] and super().quiet())

    def compute_format_data(self, result: object) -> tuple[dict[str, Any], dict[str, Any]]:
        return {}, {}

    write_output_prompt = ignore


class ZMQInteractiveShell(InteractiveShell):
    """It has the name of Jupyter's own class, which is how code tells that it is in a notebook."""

    kernel = None
    """pandas looks for this attribute, and without it prints tables as for a terminal."""
    run_statements: RunStatements | None = None
    """Set by the cell runner, to take the next cell's statements one by one."""
    may_reload = False
    """The notebook could write a module. Otherwise %autoreload would only cost time."""
    compile: Compiler
    # As traits, these would notify observers that they never have, after every cell.
    execution_count: Any = 1
    last_execution_succeeded: Any = True
    last_execution_result: Any = None

    def move_to(self, folder: str, temp: str) -> None:
        """Start in another folder than the one that this shell was made in."""
        self.home_dir = self.starting_dir = folder
        self.history_manager.dir_hist[:] = [Path(folder)]  # type: ignore[union-attr]
        self.db.root = Path(temp)  # Where %store, %cd and %bookmark keep what they remember.

    async def run_ast_nodes(  # type: ignore[override]
        self,
        nodelist: list[ast.stmt],
        cell_name: str,
        interactivity: str = "last_expr",
        **more: Any,
    ) -> Any:
        run, self.run_statements = self.run_statements, None
        if run:
            return await run(nodelist, cell_name, interactivity, more["result"])
        return await super().run_ast_nodes(nodelist, cell_name, interactivity, **more)

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        self._get_exc_info(exc_tuple)  # It sets `sys.last_value`.

    def _format_exception_for_storage(self, exception: Any, *args: Any, **kwargs: Any) -> Any:
        return {"ename": type(exception).__name__, "evalue": "", "traceback": []}

    showsyntaxerror = showindentationerror = init_virtualenv = enable_gui = ignore

    def enable_matplotlib(self, gui: object = None) -> tuple[None, None]:
        return None, None

    def ask_exit(self) -> NoReturn:
        raise SystemExit

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        reloads = "autoreload" in (magic_name, line.strip()) or magic_name == "aimport"
        if reloads and not self.may_reload:
            return None
        return super().run_line_magic(magic_name, _once(magic_name, line), _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name == "timeit":
            line = _once(magic_name, line)
        return super().run_cell_magic(magic_name, line, cell)

    def system(self, cmd: str) -> None:
        """IPython's own needs a terminal. This prints what that would, and no input is typed."""
        if _INSTALLER.search(cmd[:200]):
            raise NothingInstalled
        if cmd.rstrip().endswith("&"):
            raise OSError("Background processes not supported.")
        streams: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(self.var_expand(cmd, depth=1), shell=True, check=False, **streams)
        output, status = done.stdout.decode(errors="replace"), done.returncode
        print(output.replace("\n", "\r\n"), end="")
        refusals.note_command(status, output)
        self.user_ns["_exit_code"] = 128 - status if status > 128 else status

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        output = super().getoutput(cmd, split, depth + 1)
        refusals.note_command(1, "\n".join(output[-5:]) if split else output)  # It has no status.
        return output


Shell = ZMQInteractiveShell


def create_shell() -> Shell:
    config = Config(HistoryManager={"hist_file": ":memory:"}, IPKernelApp={})
    shell: Shell = Shell.instance(
        config=config,
        ipython_dir=tempfile.gettempdir(),
        compiler_class=Compiler,
        displayhook_class=_UnseenDisplayHook,
        input_transformer_manager=_Transformers(),
    )
    for name in INSTALLER_MAGICS:
        shell.magics_manager.register_function(_refuse_install, magic_name=name)
    for name in NEED_A_SCREEN:
        shell.magics_manager.register_function(ignore, magic_name=name)
    shell.run_line_magic("load_ext", "storemagic")
    # In Jupyter, what is displayed or paged is not printed.
    vars(shell.display_pub).update(publish=ignore, clear_output=ignore)
    shell.set_hook("show_in_pager", ignore)
    shell.builtin_trap.activate()
    shell.db.keys()  # It makes its folder on first use, which a confined process could not do.
    return shell


def _refuse_install(line: str) -> NoReturn:
    raise NothingInstalled


def _once(magic: str, line: str) -> str:
    """Have %timeit run its code once, not for several seconds, unless it says how often."""
    options = re.match(r"(\s*-\w+( +\d+)?)*", line)
    given = options[0] if options else ""
    if magic != "timeit" or re.search(r"-\w*n *\d", given):
        return line
    return f"-n1 {line}" if re.search(r"-\w*r *\d", given) else f"-n1 -r1 {line}"
