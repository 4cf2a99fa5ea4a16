"""`verify` on questions that have many right answers."""

import sys

from tests.helpers.checks import one_check
from tests.helpers.course import CHECKS, Course

SOLUTION = """
import random
def fit(rate, random_state, n_jobs):
    return 0.9 + rate / 100 + random.Random(random_state).random() / 1000 + n_jobs / 1000
"""
ANSWER, CHECK = "accuracy = fit(0.5, random_state=42, n_jobs=1)", "assert student.accuracy > 0.8"


def verified(folder, waive=""):
    settings = f"[questions.q]\nwaive = [{waive}]"
    course = one_check(folder, ANSWER, CHECK, setup=SOLUTION, settings=settings)
    return course.run("verify", "hw", "--seeds", 1, "--python", sys.executable)


def test_seeds_and_counts_of_workers_are_not_mutated(tmp_path):
    done = verified(tmp_path)
    assert done.returncode == 1 and "fit(1.0," in done.stdout and "1 mutant:" in done.stdout


def test_a_mutant_or_a_question_can_be_waived_with_a_reason(tmp_path):
    for waiver in ("{ code = 'fit( 0.5', reason = 'Any rate.' }", "{ reason = 'Any rate.' }"):
        done = verified(tmp_path, waiver)
        assert done.returncode == 0 and "1 waived in q: Any rate." in done.stdout


def test_a_waiver_needs_a_reason_and_something_to_waive(tmp_path):
    assert "reason" in verified(tmp_path, "{ code = '0.5' }").stderr
    assert (
        "No mutant is within `0.7`" in verified(tmp_path, "{ code = '0.7', reason = 'x' }").stdout
    )


def test_all_of_the_references_failures_are_reported_at_once(tmp_path):
    checks = CHECKS.replace("reference.double(x)", "x").replace("reference.square(7)", "1")
    done = Course(tmp_path, checks=checks).run("verify", "hw")
    assert "fails test_double" in done.stderr and "fails test_square" in done.stderr
