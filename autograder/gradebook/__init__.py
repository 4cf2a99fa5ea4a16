"""Stores facts in SQLite, and derives every total from them."""
