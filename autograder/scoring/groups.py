"""Groups the students who fail a question in the same way, in a way that outlasts a regrade."""

import hashlib
from collections.abc import Mapping

from autograder.model.results import Outcome, QuestionResult
from autograder.store.decisions import CheckOutcome, GroupComment


def outcomes_of(result: QuestionResult) -> tuple[CheckOutcome, ...]:
    return tuple(CheckOutcome(c.id, c.title, c.outcome, c.error) for c in result.checks)


def failure_group(result: QuestionResult, comments: Mapping[str, GroupComment]) -> str:
    """Name the way that a question failed: by its mistake, or else by how its checks fail.

    A group that has a comment keeps its name and its members when checks are added or removed.
    """
    failed = [(c.id or c.title, c.outcome.value, c.error) for c in result.checks if not c.passed]
    if result.mistake or not failed:
        return result.mistake
    fits = {key: _checks_agreeing(result, comment) for key, comment in comments.items()}
    if any(fits.values()):
        return max(fits, key=fits.__getitem__)
    return hashlib.sha256(repr(failed).encode()).hexdigest()[:12]


def _checks_agreeing(result: QuestionResult, comment: GroupComment) -> int:
    """Count the checks that were there then and are now, if they all end as they did."""
    by_id = {check.id: check for check in result.checks if check.id}
    by_title = {check.title: check for check in result.checks}
    pairs = [
        (then, now)
        for then in comment.outcomes
        if (now := by_id.get(then.id) or by_title.get(then.title))
    ]
    has_failure = any(then.outcome is not Outcome.PASSED for then, _ in pairs)
    agree = (then.outcome is now.outcome and then.error in (None, now.error) for then, now in pairs)
    return len(pairs) if has_failure and all(agree) else 0
