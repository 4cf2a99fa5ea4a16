"""The ways that an answer can fail, in the order that a student should fix them."""

from enum import IntEnum

from autograder.results import Outcome


class Stage(IntEnum):
    NOT_DEFINED = 1
    STUB = 2
    RAISED = 3
    TYPE = 4
    SHAPE = 5
    NOT_FINITE = 6
    INFEASIBLE = 7
    WRONG = 8


class Fault(BaseException):
    """The student's code gave no answer. Not an `Exception`, so `pytest.raises` cannot take it."""

    def __init__(self, outcome: Outcome, message: str, stage: Stage = Stage.RAISED) -> None:
        super().__init__(message)
        self.outcome, self.message, self.stage = outcome, message, stage
