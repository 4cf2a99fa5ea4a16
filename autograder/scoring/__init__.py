"""Derives ownership, lateness and totals from what is stored."""
