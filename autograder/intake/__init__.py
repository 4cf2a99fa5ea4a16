"""Turns an LMS download into submissions, and a roster into people."""
