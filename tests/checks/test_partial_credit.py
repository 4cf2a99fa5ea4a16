"""Part of a check's points, and of a question's for a known slip."""

from tests.helpers.checks import one_check, scores_of
from tests.helpers.course import write


def test_a_check_earns_the_least_share_of_its_cases(tmp_path):
    top = "@pytest.fixture(params=[0, 1])\ndef n(request): return request.param"
    check = """
        accuracy = student.accuracy(n)
        assert accuracy > 0.5, "No better than chance."
        if accuracy < 0.9:
            partial_credit(0.25 if accuracy < 0.7 else 0.5, f"Accuracy {accuracy} is under 0.9.")
    """
    course = one_check(tmp_path, "accuracy = lambda n: 1", check, top=top, fixtures="n", points=4)
    cases = {"all": (1, 1), "half": (0.8, 1), "quarter": (0.6, 0.8), "none": (0.8, 0.1)}
    answers = {name: f"accuracy = lambda n: {pair}[n]" for name, pair in cases.items()}
    assert scores_of(course, **answers) == {"all": 4, "half": 2, "quarter": 1, "none": 0}
    assert "Accuracy 0.6 is under 0.9." in course.feedback("quarter")
    assert "2 / 4</span>" in course.feedback("half")


MISTAKE = """
from autograder import mistake

@mistake("mean", keeps=0.6)
def not_divided(x):
    "Divide by n."
    return x.sum()
"""


def test_only_the_exact_mistake_keeps_its_share(tmp_path):
    check = "x = rng.uniform(1, 2, 9)\nassert_close(student.mean(x), reference.mean(x))"
    course = one_check(tmp_path, "def mean(x): return x.mean()", check, points=5)
    write(course.assignment, {"answers.py": MISTAKE})
    got = scores_of(
        course, exact="mean = sum", near="mean = lambda x: sum(x) * 1.01", other="mean = max"
    )
    assert got == {"exact": 3, "near": 0, "other": 0}
    assert "keeps 3 of the 5 points" in course.feedback("exact")
    assert "Divide by n." in course.feedback("near")
