"""Other right answers, and usual mistakes. A mistake's docstring is the student's hint."""

from autograder import alternative, mistake


@alternative("median")
def from_both_ends(values):
    ordered = sorted(values)
    middle = len(ordered) // 2
    return (ordered[middle] + ordered[~middle]) / 2


@mistake("median")
def upper_middle(values):
    """With an even count, you return one of the middle values. Average the two."""
    return sorted(values)[len(values) // 2]


@mistake("unchanged")
def chose_the_mean():
    """The mean adds up every value, so one huge value drags it along."""
    return "a"
