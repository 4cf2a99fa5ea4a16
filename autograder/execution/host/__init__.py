"""The grader's end of a student's process: start it, time it, talk to it, and restart it."""
