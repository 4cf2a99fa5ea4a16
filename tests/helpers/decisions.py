"""Records a decision as the review pages do, without a browser."""

import contextlib

from autograder.web.cached_gradebook import CachedGradebook


def decide(course, student, question, choice):
    with contextlib.closing(CachedGradebook(course.out)) as cached:
        value = choice(cached.snapshot.by_student[student])
        cached.decide(type(value).__name__, student, question, value, seen=0)
