"""The ways that an answer can fail, in the order that a student should fix them."""

import signal
from enum import IntEnum

from autograder.execution.backends.process import Exit
from autograder.execution.host.stopwatch import Allowance
from autograder.execution.protocol.messages import Raised
from autograder.execution.protocol.script import OUT_OF_MEMORY_STATUS
from autograder.model.limits import Limits
from autograder.model.results import Outcome


class Stage(IntEnum):
    NOT_DEFINED = 1
    STUB = 2
    RAISED = 3
    TYPE = 4
    SHAPE = 5
    NOT_FINITE = 6
    INFEASIBLE = 7
    WRONG = 8


class StudentFailure(BaseException):
    """The student's code gave no answer. Not an `Exception`, so `pytest.raises` cannot take it."""

    def __init__(self, outcome: Outcome, message: str, stage: Stage = Stage.RAISED) -> None:
        super().__init__(message)
        self.outcome, self.message, self.stage = outcome, message, stage

    @classmethod
    def of_timeout(cls, allowance: Allowance, raised: Raised | None = None) -> StudentFailure:
        where = f", in {raised.place}" if raised and raised.place else ""
        return cls(
            Outcome.TIMED_OUT, f"was stopped at the limit of {allowance.seconds:g} s{where}."
        )

    @classmethod
    def of_exit(cls, ended: Exit, limits: Limits) -> StudentFailure:
        if ended.exceeded == "memory" or ended.status == OUT_OF_MEMORY_STATUS:
            limit = f"went past the memory limit of {limits.memory_mb} MB."
            return cls(Outcome.OUT_OF_MEMORY, limit)
        if ended.exceeded:
            limit = f"went past the disk limit of {limits.disk_mb} MB, or made too many files."
            return cls(Outcome.CRASHED, limit)
        if ended.status >= 0:
            return cls(Outcome.CRASHED, f"ended Python, with exit status {ended.status}.")
        return cls(Outcome.CRASHED, f"crashed Python ({signal.strsignal(-ended.status)}).")
