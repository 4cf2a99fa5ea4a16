"""Records a decision as the review pages do, without a browser."""

import contextlib

from autograder.review.desk import Desk


def decide(course, student, question, choice):
    with contextlib.closing(Desk(course.out)) as desk:
        value = choice(desk.snapshot.by_student[student])
        desk.decide(type(value).__name__, student, question, value, seen=0)
