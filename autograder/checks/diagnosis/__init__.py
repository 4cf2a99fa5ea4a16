"""Hints for wrong answers that nobody declared. Each says only what the calls themselves show."""
