"""Grades attempts in warm worker processes, on this machine or on a cluster."""
