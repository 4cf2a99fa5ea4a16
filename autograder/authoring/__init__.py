"""The instructor's commands: start an assignment, build its handout, and verify its checks."""
