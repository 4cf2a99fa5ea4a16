"""`autograder convert`: a native assignment, from nbgrader's source or an Otter master."""
