"""The tables. A change is a new entry at the end: released entries never change."""

import importlib
import sqlite3
from collections.abc import Sequence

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
    """
    CREATE TABLE practice (
        attempt INTEGER PRIMARY KEY REFERENCES attempts,
        granted_at TEXT NOT NULL,
        fingerprint TEXT NOT NULL DEFAULT '',
        status TEXT NOT NULL DEFAULT 'pending',
        scores BLOB NOT NULL DEFAULT '{}',
        result BLOB
    );
    CREATE TABLE claims (
        question TEXT,
        marker TEXT,
        name TEXT NOT NULL,
        answer TEXT NOT NULL,
        until TEXT NOT NULL,
        PRIMARY KEY (question, marker)
    );
    """,
)
_MOVES = {3: "autograder.store.to_attempts"}
"""By format, the module that fills its new tables from the old ones."""


COURSE_MIGRATIONS = (
    """
    CREATE TABLE facts (name TEXT PRIMARY KEY, value BLOB NOT NULL);
    CREATE TABLE members (number INTEGER PRIMARY KEY, member BLOB NOT NULL);
    CREATE TABLE keys (
        digest TEXT PRIMARY KEY,
        member INTEGER NOT NULL REFERENCES members,
        kind TEXT NOT NULL,
        made_at TEXT NOT NULL,
        expires_at TEXT NOT NULL
    );
    CREATE INDEX keys_by_member ON keys (member);
    CREATE TABLE assignments (name TEXT PRIMARY KEY, folder TEXT NOT NULL, stage TEXT);
    CREATE TABLE faults (
        assignment TEXT,
        text TEXT,
        times INTEGER NOT NULL,
        last_at TEXT NOT NULL,
        PRIMARY KEY (assignment, text)
    );
    """,
)


def migrate_gradebook(db: sqlite3.Connection) -> None:
    _migrate(db, MIGRATIONS, _MOVES)


def migrate_course(db: sqlite3.Connection) -> None:
    _migrate(db, COURSE_MIGRATIONS, {})


def _migrate(db: sqlite3.Connection, migrations: Sequence[str], moves: dict[int, str]) -> None:
    """An upgrade happens whole or not at all."""
    if _version(db) == len(migrations):
        return
    db.execute("BEGIN IMMEDIATE")
    with db:
        version = _version(db)  # Another process may have been quicker.
        if version > len(migrations):
            raise sqlite3.DatabaseError("it was written by a newer autograder. Upgrade to open it")
        for number, script in enumerate(migrations[version:], version + 1):
            for statement in script.split(";"):
                db.execute(statement)
            if number in moves:
                importlib.import_module(moves[number]).migrate(db)
            db.execute(f"PRAGMA user_version = {number}")


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
