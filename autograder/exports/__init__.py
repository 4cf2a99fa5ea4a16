"""The files that go back to the LMS."""
