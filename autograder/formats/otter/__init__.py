"""Otter's bundles, and masters that are graded by their Otter tests."""
