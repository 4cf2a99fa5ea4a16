"""The event loop that a notebook's cells run inside, as they do in Jupyter."""

import asyncio
import contextvars
from collections.abc import Coroutine
from typing import Any

from autograder.execution.child.interpreter import OutOfTime

_TURNS_BETWEEN_CELLS = 20


class CellLoop:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self._loop)
        # One for all cells, since NumPy's print options and `decimal` keep their settings in it.
        self._context = contextvars.copy_context()

    def run(self, cell: Coroutine[Any, Any, None]) -> None:
        task = self._loop.create_task(self._then_let_others_run(cell), context=self._context)
        while not task.done():
            try:
                self._loop.run_until_complete(task)
            except OutOfTime:  # It came while the cell was waiting.
                task.cancel()
            except (SystemExit, KeyboardInterrupt, RuntimeError, asyncio.CancelledError):
                continue  # Another task raised it, or stopped the loop.

    async def _then_let_others_run(self, cell: Coroutine[Any, Any, None]) -> None:
        await cell
        for _ in range(_TURNS_BETWEEN_CELLS):
            await asyncio.sleep(0)
            if len(asyncio.all_tasks()) == 1:
                break

    def keep_settings(self) -> None:
        """Have later calls, which are made outside the loop, see what the cells set."""
        for variable, value in self._context.items():
            variable.set(value)
