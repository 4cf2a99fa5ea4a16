"""The data-only channel between the grader and a student's process.

Both ends import this package, so it needs nothing beyond the standard library until an array
arrives. Nothing that it reads is unpickled or evaluated.
"""
