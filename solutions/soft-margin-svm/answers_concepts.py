"""Tempting wrong choices, each with its hint."""

from autograder import mistake


@mistake("overfitting")
def trusts_many_dimensions():
    """Easier to separate also means easier to fit noise: with enough dimensions, any labels can
    be separated."""
    return "abc"


@mistake("slack_value")
def slack_as_distance():
    """Slack is measured in units of h. It equals a distance only when ‖w‖ = 1."""
    return "a"


@mistake("slack_value")
def slack_as_any_feasible():
    """Those values are all feasible, but each unit of slack adds C to the objective."""
    return "d"


@mistake("soft_margin")
def slack_is_required():
    """A soft margin allows slack without demanding it. Try x = y = (−1, 1) with C = 1."""
    return "abd"


@mistake("smaller_c")
def smaller_c_generalises():
    """A smaller C often helps on new data, but not always. Think of C close to 0."""
    return "abc"


@mistake("dual_problem")
def primal_as_min_max():
    """Maximising over the multipliers first enforces the constraints, and gives back the primal."""
    return "c"


@mistake("upper_bound")
def bound_from_bias():
    """The derivative with respect to b gives Σ a·y = 0. Which variable does C multiply in L?"""
    return "b"


@mistake("support_facts")
def no_slack_means_on_margin():
    """A point far out on its own side has no slack either."""
    return "abcd"


@mistake("support_facts")
def support_is_unique():
    """The optimal a need not be unique. Think of two copies of one point on the margin."""
    return "acde"


@mistake("on_the_margin")
def reads_cases_backwards():
    """The cases run from a to y·h, and not back. Solve x = y = (−1, 1) with C = 0.5."""
    return "a"


@mistake("no_free_point")
def support_has_no_slack():
    """Only a free support vector is sure to have no slack, and here there is none."""
    return "a"
