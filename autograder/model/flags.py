"""Reasons for a person to look at a score. Each is known by its kind, and not by its wording."""

from enum import StrEnum, auto

from msgspec import Struct


class FlagKind(StrEnum):
    TAMPERING = auto()
    WROTE_TO_CHANNEL = auto()
    OUT_OF_TIME = auto()
    KEPT_CRASHING = auto()
    HUNG_WITHOUT_THREADS = auto()
    KILLED = auto()
    OTHER_NAME = auto()
    NO_ANSWERS = auto()
    NO_MODULE = auto()
    CODE_REPLACED = auto()
    END_NOT_FOUND = auto()
    LATE_WITHOUT_TIME = auto()
    LATE_WITHOUT_RULE = auto()
    UNCLEAR_RESULT = auto()
    SOLUTION_FAILS = auto()
    NOTEBOOK_UNREADABLE = auto()
    OTHER_COPY = auto()
    TIME_UNKNOWN = auto()
    TIME_OUTDATED = auto()
    MAY_HAVE_OWN_WORK = auto()
    NEW_PARTNER = auto()
    ORDER_UNKNOWN = auto()
    PICK_OUTDATED = auto()
    ANSWER_CHANGED = auto()
    OVERRIDE_OUTDATED = auto()
    SCORE_CHANGED = auto()
    HELD = auto()
    OWNER_UNKNOWN = auto()
    OVER_MAXIMUM = auto()
    RUBRIC_ITEM_GONE = auto()


_WORDING = {
    FlagKind.TAMPERING: "The notebook tampers with the test runner.",
    FlagKind.WROTE_TO_CHANNEL: "The notebook wrote to the grader's channel.",
    FlagKind.OUT_OF_TIME: "The notebook used up its total time or kept crashing.",
    FlagKind.KEPT_CRASHING: "The notebook crashed so often that its later calls were not run.",
    FlagKind.HUNG_WITHOUT_THREADS: "A test hung, perhaps for want of the notebook's threads.",
    FlagKind.KILLED: "A process was killed, perhaps because the machine ran out of memory.",
    FlagKind.OTHER_NAME: "The notebook says that it is for `{about}`, but has these answers.",
    FlagKind.NO_ANSWERS: "The notebook names none of the answers. Is it the wrong assignment's?",
    FlagKind.NO_MODULE: "{about} holds answers, and was not handed in.",
    FlagKind.CODE_REPLACED: "Points were lost, and their own {about} gave way to the assignment's.",
    FlagKind.END_NOT_FOUND: (
        "Points were lost in {about}. Its check cell is gone, so only its last values were judged."
    ),
    FlagKind.LATE_WITHOUT_TIME: (
        "Late, but the download gives no time, so no penalty has been applied."
    ),
    FlagKind.LATE_WITHOUT_RULE: "Late, and the course's own rule for that could not be applied.",
    FlagKind.UNCLEAR_RESULT: "The test {about} gave {detail}, which is no score for it.",
    FlagKind.SOLUTION_FAILS: "Points were lost in {about}, which the solution fails too: {detail}",
    FlagKind.NOTEBOOK_UNREADABLE: "{about} {detail}.",
    FlagKind.OTHER_COPY: "Points were lost, and {about}, which was not graded, has this work too.",
    FlagKind.TIME_UNKNOWN: "Nothing says when this was handed in, so it may be late.",
    FlagKind.TIME_OUTDATED: "The submission has changed since its time was entered.",
    FlagKind.MAY_HAVE_OWN_WORK: (
        "This is the group's score, but an unmatched submission may be their own."
    ),
    FlagKind.NEW_PARTNER: "A new partner's attempt has replaced work that they handed in before.",
    FlagKind.ORDER_UNKNOWN: "Nothing says which attempt is the latest. The last to arrive counts.",
    FlagKind.PICK_OUTDATED: "Another attempt has arrived since this one was picked.",
    FlagKind.ANSWER_CHANGED: "The answer to {about} has changed since it was marked.",
    FlagKind.OVERRIDE_OUTDATED: "The submission has changed since {about} was overridden.",
    FlagKind.SCORE_CHANGED: "{detail}",
    FlagKind.HELD: "{detail}",
    FlagKind.OWNER_UNKNOWN: "{detail}",
    FlagKind.OVER_MAXIMUM: "The override of {about} is more than it is now worth.",
    FlagKind.RUBRIC_ITEM_GONE: "The mark for {about} uses a rubric item that is gone: “{detail}”.",
}
_NEED_A_DECISION = {FlagKind.OWNER_UNKNOWN, FlagKind.OVER_MAXIMUM, FlagKind.RUBRIC_ITEM_GONE}


class Flag(Struct, frozen=True, order=True, omit_defaults=True):
    kind: FlagKind
    about: str = ""
    """What tells it from another of its kind, such as a question's id."""
    detail: str = ""
    """Only for the wording."""

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.about}"

    @property
    def can_be_accepted(self) -> bool:
        """With some, there is no score that could stand until staff have decided something."""
        return self.kind not in _NEED_A_DECISION

    def __str__(self) -> str:
        return _WORDING[self.kind].format(about=self.about or "the total", detail=self.detail)
