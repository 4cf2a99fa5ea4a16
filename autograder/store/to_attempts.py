"""The migration from format 2, with one submission for each file name, to people and attempts.

Like any migration it must not change, so it spells out what those releases wrote.
"""

import contextlib
import hashlib
import json
import re
import sqlite3
from typing import Any

from autograder.model.attempt import Contents
from autograder.model.notebook import Unreadable, read_notebook
from autograder.model.pictures import pictures_digest

Json = dict[str, Any]
_FLAGS = {
    r"The notebook tampers": "tampering",
    r"The notebook wrote": "wrote_to_channel",
    r"The notebook used up": "out_of_time",
    r"The notebook crashed": "kept_crashing",
    r"A test hung": "hung_without_threads",
    r"A process was killed": "killed",
    r"The notebook says that it is for `(.*)`": "other_name",
    r"The notebook names none": "no_answers",
    r"Late, but": "late_without_time",
    r"The submission has changed since its time": "time_outdated",
    r"This is the group's score": "may_have_own_work",
    r"The answer to (.*) has changed": "answer_changed",
    r"The submission has changed since (?:the total|(.*)) was overridden": "override_outdated",
    r"The mark for (.*) uses a rubric item": "rubric_item_gone",
    r"": "owner_unknown",
}
_ABOUT_NOBODY = ("RubricPoints", "GroupComment", "AcceptCause")


def migrate(db: sqlite3.Connection) -> None:
    _Migration(db).run()


class _Migration:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._facts = dict(db.execute("SELECT name, value FROM facts"))
        self._outline: Json = json.loads(self._facts.get("outline", "{}"))
        self._attempts: dict[str, int] = {}
        self._results: dict[str, Json] = {}
        self._people: dict[str, int] = {}
        self._new_digests: dict[str, str] = {}

    def run(self) -> None:
        self._move_facts()
        columns = "student, sender, digest, origin, result, graded_as"
        for row in self._db.execute(f"SELECT {columns} FROM submissions").fetchall():
            self._move_submission(*row)
        decisions = self._db.execute("SELECT id, kind, subject, question, value FROM decisions")
        for id, kind, subject, question, stored in decisions.fetchall():
            if value := json.loads(stored):
                value |= self._new_fields(kind, subject, question, value)
            subject = subject if kind in _ABOUT_NOBODY else self._subject(subject)
            update = "UPDATE decisions SET subject = ?, value = ? WHERE id = ?"
            self._db.execute(update, [subject, _encode(value), id])
        for table in ("work", "submissions"):
            self._db.execute(f"DROP TABLE {table}")

    def _move_facts(self) -> None:
        changed: Json = {}
        if self._outline:
            self._outline["scale"] = self._outline.pop("otter", None) or {}
            for settings in self._outline["settings"]["questions"].values():
                settings["rubric"] = [item | {"id": item["text"]} for item in settings["rubric"]]
            changed["outline"] = _encode(self._outline)
        if roster := self._facts.get("roster"):
            import charset_normalizer

            readings = charset_normalizer.from_bytes(
                roster, cp_isolation=["utf_8", "utf_16", "cp1252"]
            )
            changed["roster"] = str(readings.best())
        self._db.executemany("REPLACE INTO facts VALUES (?, ?)", changed.items())

    def _move_submission(
        self, student: str, sender: bytes, digest: str, origin: str, stored: bytes, graded_as: str
    ) -> None:
        query = "SELECT shingles, own_code, name, notebook FROM work WHERE student = ?"
        work = self._db.execute(query, [student]).fetchone()
        shingles, own_code, name, notebook = work or (b"", "", "", b"")
        # The files may have been replaced since they were graded.
        is_of_these_files = bool(stored) and graded_as.endswith(digest)
        result: Json = json.loads(stored) if is_of_these_files else {}
        fingerprint = graded_as.removesuffix(digest) if result else ""
        is_refused = bool(result) and not name
        if is_refused:
            self._new_digests[digest] = hashlib.sha256(result["problem"].encode()).hexdigest()
            digest = self._new_digests[digest]
        # Only the notebook was kept, which is all of the attempt only if the digests agree.
        is_whole = Contents(name, {name: notebook}).digest == digest
        row = [sender, digest, digest if is_whole else "", origin, name, shingles, own_code]
        attempt = self._attempts[student] = self._insert(
            "INSERT INTO attempts (sender, digest, files_digest, origin, notebook, shingles, "
            "own_code, refusal, received_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, '')",
            [*row, stored if is_refused else None],
        )
        if name:
            file = hashlib.sha256(notebook).hexdigest()
            self._db.execute("INSERT OR IGNORE INTO files VALUES (?, ?)", [file, notebook])
            self._db.execute("INSERT INTO attempt_files VALUES (?, ?, ?)", [attempt, name, file])
        if result and not is_refused:
            self._results[student] = _upgraded(result, name, notebook)
            seed = self._outline["settings"]["seed"]
            values = [attempt, fingerprint, seed, _encode(result)]
            self._db.execute("INSERT INTO results VALUES (NULL, ?, ?, ?, '', ?)", values)

    def _insert(self, statement: str, values: list[Any]) -> int:
        return self._db.execute(statement, values).lastrowid or 0

    def _subject(self, student: str) -> str:
        if student in self._attempts:
            return f"attempt:{self._attempts[student]}"
        return f"person:{self._person(re.sub(r'( [(]roster[)])+$', '', student))}"

    def _person(self, roster_id: str) -> int:
        """The roster's next reading knows them by this id, and fills in the rest."""
        if roster_id not in self._people:
            insert = "INSERT INTO people VALUES (NULL, '', '{}', ?)"
            self._people[roster_id] = self._insert(insert, [_encode([roster_id])])
        return self._people[roster_id]

    def _new_fields(self, kind: str, subject: str, question: str, value: Json) -> Json:
        digest = value.get("digest", "")
        fields: Json = {"digest": self._new_digests.get(digest, digest)} if digest else {}
        match kind:
            case "BelongsTo":
                fields["person"] = self._person(value["person"])
            case "Reviewed":
                fields["flags"] = [":".join(_flag(text).values()) for text in value["flags"]]
            case "Override":
                fields["basis"] = self._basis(fields.get("digest", ""), question)
            case "Mark":
                answers = _questions(self._results.get(subject, {}), question)
                fields["unseen"] = "".join(answer.get("unseen", "") for answer in answers)
            case "GroupComment":
                fields["outcomes"] = self._outcomes_of_group(subject, question)
        return fields

    def _basis(self, digest: str, question: str) -> Json:
        """What it replaced was not recorded, so it is taken to be the score that stands now."""
        rows = self._db.execute("SELECT id FROM attempts WHERE digest = ?", [digest]).fetchall()
        student = next((s for s, id in self._attempts.items() if (id,) in rows), "")
        scores = [own["score"] for own in _questions(self._results.get(student, {}), question)]
        known = [score for score in scores if score is not None]
        possible = sum(own["points"] for own in _questions(self._outline, question))
        rescaled = None if question else self._outline["scale"].get("points_possible")
        return {"automatic": sum(known) if known else None, "possible": rescaled or possible}

    def _outcomes_of_group(self, key: str, question: str) -> list[list[str]]:
        for result in self._results.values():
            for checks in (own.get("checks", []) for own in _questions(result, question)):
                failed = [(c["title"], c["outcome"]) for c in checks if c["outcome"] != "passed"]
                if hashlib.sha256(repr(failed).encode()).hexdigest()[:12] == key:
                    return [["", check["title"], check["outcome"]] for check in checks]
        return []


def _upgraded(result: Json, name: str, notebook: bytes) -> Json:
    result["flags"] = list(map(_flag, result.get("flags", [])))
    for question in result.get("questions", []):
        if "attachment:" in (answer := question.get("answer", "")):
            with contextlib.suppress(Unreadable):
                question["unseen"] = pictures_digest(answer, read_notebook(name, notebook), {})
    return result


def _flag(text: str) -> dict[str, str]:
    found = ((re.match(start, text), kind) for start, kind in _FLAGS.items())
    match, kind = next((match, kind) for match, kind in found if match)
    return {"kind": kind, "about": "".join(filter(None, match.groups()))}


def _questions(holder: Json, id: str) -> list[Json]:
    """With no id, all of them."""
    return [question for question in holder.get("questions", []) if id in ("", question["id"])]


def _encode(value: object) -> bytes:
    return json.dumps(value).encode()
