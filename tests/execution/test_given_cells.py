"""The handout's cells are compiled ahead, which must change nothing that a notebook can see."""

from tests.helpers.course import DOUBLE, SQUARE, Course, notebook, question

FACTOR = "factor = 3"
TYPED = "def typed(x: Later = 0):\n    return 1 / x"
USES_FACTOR = "def double(x):\n    return factor * x"
REWRITES_TREES = """
import ast
class Twos(ast.NodeTransformer):
    def visit_Constant(self, node):
        return ast.Constant(2)
get_ipython().ast_transformers.append(Twos())
"""
REWRITES_TEXT = """
get_ipython().input_transformers_cleanup.append(lambda lines: [s.replace("3", "2") for s in lines])
"""
READS_ANNOTATION = "factor = 2 if typed.__annotations__ == {'x': 'Later'} else 0"


def test_a_given_cell_follows_what_the_notebook_has_set_and_where_it_stands(tmp_path):
    asked = [*question("double", 2, DOUBLE), *question("square", 1, SQUARE)]
    course = Course(tmp_path, cells=[FACTOR, TYPED, *asked])
    future = "from __future__ import annotations"
    course.grade(
        {
            "plain.ipynb": notebook(FACTOR, USES_FACTOR, SQUARE),
            "trees.ipynb": notebook(USES_FACTOR, SQUARE, REWRITES_TREES, FACTOR),
            "text.ipynb": notebook(USES_FACTOR, SQUARE, REWRITES_TEXT, FACTOR),
            "future.ipynb": notebook(future, TYPED, READS_ANNOTATION, USES_FACTOR, SQUARE),
            "moved.ipynb": notebook(DOUBLE, "1", "2", TYPED, "square = lambda x: typed()"),
        }
    )
    assert course.totals() == {"plain": "1", "trees": "3", "text": "3", "future": "3", "moved": "2"}
    assert "cell 4, line 2" in course.feedback("moved")
