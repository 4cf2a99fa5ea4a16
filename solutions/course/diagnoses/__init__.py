"""Why a wrong answer to the core questions is wrong, read from the conditions for an optimum.

Each takes a function's calls. A hint is given only if it holds for every call that failed.
"""

from course.diagnoses.regression import lasso as lasso
from course.diagnoses.regression import ridge as ridge
from course.diagnoses.svm import slack as slack
from course.diagnoses.svm import svm_dual as svm_dual
