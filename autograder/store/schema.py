"""The gradebook's tables. A change is a new entry at the end: released entries never change."""

import importlib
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
    """
    CREATE TABLE people (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        ids BLOB NOT NULL,
        every_id BLOB NOT NULL
    );
    CREATE TABLE files (digest TEXT PRIMARY KEY, data BLOB NOT NULL);
    CREATE TABLE attempts (
        id INTEGER PRIMARY KEY,
        sender BLOB NOT NULL,
        received_at TEXT NOT NULL,
        origin TEXT NOT NULL,
        digest TEXT NOT NULL,
        files_digest TEXT NOT NULL DEFAULT '',
        refusal BLOB,
        notebook TEXT NOT NULL DEFAULT '',
        shingles BLOB NOT NULL DEFAULT x'',
        own_code TEXT NOT NULL DEFAULT ''
    );
    CREATE TABLE attempt_files (
        attempt INTEGER NOT NULL REFERENCES attempts,
        path TEXT NOT NULL,
        digest TEXT NOT NULL REFERENCES files,
        PRIMARY KEY (attempt, path)
    );
    CREATE TABLE results (
        id INTEGER PRIMARY KEY,
        attempt INTEGER NOT NULL REFERENCES attempts,
        fingerprint TEXT NOT NULL,
        seed INTEGER NOT NULL,
        graded_at TEXT NOT NULL,
        result BLOB NOT NULL
    );
    CREATE INDEX results_by_attempt ON results (attempt);
    """,
)
_MOVES = {3: "autograder.store.to_attempts"}
"""By format, the module that fills its new tables from the old ones."""


def migrate(db: sqlite3.Connection) -> None:
    """An upgrade happens whole or not at all."""
    if _version(db) == len(MIGRATIONS):
        return
    db.execute("BEGIN IMMEDIATE")
    with db:
        version = _version(db)  # Another process may have been quicker.
        if version > len(MIGRATIONS):
            raise AutograderError(
                "This gradebook was written by a newer autograder. Upgrade to open it."
            )
        for number, script in enumerate(MIGRATIONS[version:], version + 1):
            for statement in script.split(";"):
                db.execute(statement)
            if number in _MOVES:
                importlib.import_module(_MOVES[number]).migrate(db)
            db.execute(f"PRAGMA user_version = {number}")


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
