"""The course's gradebook: each student's assignments, and what they come to."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean

from autograder.course.course import Course
from autograder.course.settings import name_of
from autograder.model.course import CourseSettings, Member, Role
from autograder.reports.files import Cell
from autograder.scoring.standing import Standing

Score = tuple[float, float]
"""The points earned, and those possible."""


@dataclass(frozen=True)
class Total:
    so_far: float | None
    """A percentage, from the scores that are final."""
    is_complete: bool
    dropped: set[str]

    @property
    def final(self) -> float | None:
        return self.so_far if self.is_complete else None


@dataclass(frozen=True)
class Row:
    member: Member
    standings: dict[str, Standing]
    total: Total

    @property
    def slip_days(self) -> int:
        return sum(standing.slip_days for standing in self.standings.values())


def total_of(settings: CourseSettings, scores: Mapping[str, Score]) -> Total:
    """With no categories, every point counts alike. Within one, every assignment does."""
    if not settings.categories:
        earned, possible = (sum(score[part] for score in scores.values()) for part in (0, 1))
        is_complete = len(scores) == len(settings.assignments)
        return Total(100 * earned / possible if possible else None, is_complete, set())
    means, weights, dropped, is_complete = [], [], set(), True
    for category in settings.categories.values():
        names = [name for name in map(name_of, category.assignments) if name in scores]
        is_complete &= len(names) == len(category.assignments)
        shares = sorted((scores[n][0] / scores[n][1], n) for n in names if scores[n][1])
        lowest = min(category.drop_lowest, len(shares) - 1)
        if shares:
            dropped |= {name for _, name in shares[:lowest]}
            means.append(fmean(share for share, _ in shares[lowest:]))
            weights.append(category.weight)
    return Total(100 * fmean(means, weights) if means else None, is_complete, dropped)


def students_of(course: Course) -> list[Member]:
    members = (m for m in course.store.members() if m.role is Role.STUDENT and not m.is_removed)
    return sorted(members, key=lambda member: member.id)


def rows_for(course: Course, students: Iterable[Member]) -> Iterator[Row]:
    course.share_out_allowances()
    classes = {offering: offering.ledger.snapshot.by_person for offering in course.in_service()}
    for member in students:
        found = ((o.name, rows.get(o.number_of(member))) for o, rows in classes.items())
        standings = {name: standing for name, standing in found if standing}
        scores = {
            name: (standing.total, standing.possible)
            for name, standing in standings.items()
            if standing.is_final and standing.total is not None
        }
        yield Row(member, standings, total_of(course.settings, scores))


def as_table(course: Course) -> Iterator[list[Cell]]:
    """A score that is not final is left empty."""
    students, names = students_of(course), list(course.offerings)
    columns = list(dict.fromkeys(column for member in students for column in member.ids))[1:]
    worth = {o.name: o.ledger.frame.outline.possible for o in course.in_service()}
    titles = [f"{name} (of {worth[name]:g})" if name in worth else name for name in names]
    yield ["student", "name", *columns, *titles, "slip_days", "percent_so_far", "percent"]
    for row in rows_for(course, students):
        own = map(row.standings.get, names)
        scores = [standing.total if standing and standing.is_final else None for standing in own]
        who = [row.member.id, row.member.name, *map(row.member.ids.get, columns)]
        yield [*who, *scores, row.slip_days, row.total.so_far, row.total.final]
