"""Judges a running notebook, with hidden pytest checks or with Otter's tests. Trusted."""
