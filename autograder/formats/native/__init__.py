"""A master with hidden pytest checks."""
