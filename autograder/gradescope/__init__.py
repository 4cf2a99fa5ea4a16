"""Packs an assignment for Gradescope, and grades one submission inside its container."""
