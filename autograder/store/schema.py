"""The gradebook's tables. A change is a new entry at the end: released entries never change."""

import sqlite3

from autograder.errors import AutograderError

MIGRATIONS = (
    """
    CREATE TABLE facts (name TEXT PRIMARY KEY, value BLOB NOT NULL);
    CREATE TABLE submissions (
        student TEXT PRIMARY KEY,
        sender BLOB NOT NULL,
        digest TEXT NOT NULL,
        result BLOB,
        graded_as TEXT
    );
    CREATE TABLE work (
        student TEXT PRIMARY KEY REFERENCES submissions,
        shingles BLOB NOT NULL,
        own_code TEXT NOT NULL,
        name TEXT NOT NULL,
        notebook BLOB NOT NULL
    );
    CREATE TABLE decisions (
        id INTEGER PRIMARY KEY,
        made_at TEXT NOT NULL,
        author TEXT NOT NULL,
        kind TEXT NOT NULL,
        subject TEXT NOT NULL,
        question TEXT NOT NULL,
        value BLOB NOT NULL
    );
    CREATE INDEX decisions_by_key ON decisions (subject, kind, question);
    """,
    """
    ALTER TABLE submissions ADD COLUMN origin TEXT NOT NULL DEFAULT '';
    CREATE TABLE replaced (
        student TEXT REFERENCES submissions,
        digest TEXT,
        PRIMARY KEY (student, digest)
    );
    """,
)


def migrate(connection: sqlite3.Connection) -> None:
    """Runs inside the caller's transaction, so an upgrade happens whole or not at all."""
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS):
        raise AutograderError(
            "This gradebook was written by a newer autograder. Upgrade to open it."
        )
    for number, script in enumerate(MIGRATIONS[version:], version + 1):
        for statement in script.split(";"):
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {number}")
