"""The gradebook, in SQLite: people, attempts, files, results and decisions."""
