"""The tempting wrong choices. Each hint points to an argument, and leaves the letter unsaid."""

from autograder import mistake


@mistake("units_choice")
def units_do_not_matter():
    """That holds without a penalty. What does ridge charge for a weight 1000 times smaller?"""
    return "a"


@mistake("units_choice")
def large_values_cost_more():
    """The penalty sees the weight, not the feature. How large a weight do millimetres need?"""
    return "b"


@mistake("trade_off_choice")
def every_weight_shrinks():
    """The norm shrinks, but weight can move from one feature to a correlated one. Look for a
    single weight that grows with λ."""
    return "a, b, c, d"


@mistake("trade_off_choice")
def data_removes_bias():
    """The loss is a mean, so a fixed λ pulls just as hard however large n is. Look again at the
    plot of bias against n."""
    return "a, c, d, e"


@mistake("diamond_choice")
def always_a_corner():
    """A contour can also touch a flat side. On the diabetes path, a small λ leaves no zeros."""
    return "c"


@mistake("ridge_or_lasso_choice")
def lasso_for_copies():
    """Among near copies the lasso tends to keep a few, which wastes the chance to average them."""
    return "b, c, d"


@mistake("stopping_choice")
def stopping_is_ridge():
    """They are alike, but not equal. In the hint's example, find the λ that matches the first
    weight, and then compare the second."""
    return "a"
