"""The channel between the grader and a student's process.

Both ends import this package, so it needs nothing beyond the standard library until an array
arrives. The grader's end reads only data: nothing is unpickled or evaluated there.
"""
