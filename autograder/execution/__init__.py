"""Runs a student's code. `host` is the grader's end, `child` the student's, and `protocol` what
passes between them. `backends` start, confine and measure the process.
"""
