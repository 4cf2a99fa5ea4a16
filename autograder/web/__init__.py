"""The web application, which serves a course, or one folder of results to one local user."""
