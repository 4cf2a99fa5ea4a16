"""A course that is served for a term: its people, its assignments and their hand-ins."""
