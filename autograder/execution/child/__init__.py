"""What runs in the student's process: `server` runs the cells, then answers the worker's calls.

Once student code has run, nothing in that process can be trusted, this package included. It may be
another Python environment than the grader's, so these modules count only on IPython, and on what
`backends.boot` borrows.
"""
