"""Plain records that the rest share: assignments, notebooks, people, attempts and results."""
