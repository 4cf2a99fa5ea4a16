"""The local web application in which staff mark answers and adjust scores."""
