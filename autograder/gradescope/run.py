"""What `run_autograder` runs: grade the container's one submission, and write results.json."""

import dataclasses
import json
import sys
import traceback
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from autograder.formats.load import load_assignment
from autograder.lms.files import in_folder
from autograder.lms.submission import Submission
from autograder.model.assignment import Assignment, Outline
from autograder.model.attempt import Attempt, Sender
from autograder.model.results import Result
from autograder.reports.files import replace_file
from autograder.scoring.standing import Standing
from autograder.scoring.standings import Standings
from autograder.service.jobs import grade_files
from autograder.service.local import LocalService
from autograder.service.setup import prepare
from autograder.service.worker import WorkerFailed
from autograder.store.decisions import Decision, Decisions, Extension, about_attempt
from autograder.text import points

_GRADER_MEMORY_MB = 350
_SHARE_OF_WALL_CLOCK = 0.35
"""The container gets half a core, and the grader needs some of that."""
_MAX_FILE_BYTES = 60 << 20
_OUR_FAULT = "The autograder could not finish. This is not your score: please tell the staff."
_MAY_BE_OURS = (
    "Some points were lost where your code needs something that the grader lacks, such as a "
    "package, a file or the network. If the assignment allows it, please tell the staff."
)


def main(root: Path) -> None:
    results = root / "results" / "results.json"
    results.parent.mkdir(exist_ok=True)
    # Written first, so that a valid file is there even if this process is killed.
    replace_file(results, json.dumps({"score": 0, "output": _OUR_FAULT}).encode())
    private = [root / name for name in ("source", "results", "submission")]
    for path in (*private, root / "submission_metadata.json"):
        if path.exists():
            path.chmod(0o700)
    try:
        replace_file(results, json.dumps(_grade(root, private), indent=1).encode())
    except Exception:
        traceback.print_exc()


def _grade(root: Path, private: list[Path]) -> dict[str, Any]:
    source = root / "source"
    name = (source / "assignment-name").read_text()
    assignment = _fitted(load_assignment(source / "solutions" / name))
    files = list(in_folder(str(root / "submission"), root / "results"))
    contents = Submission(Sender("student"), files).load(_MAX_FILE_BYTES)
    result = contents.refused
    if result is None:
        setup = prepare(assignment, secret=private, spare_users=True)
        with LocalService(1) as service:
            job = partial(grade_files, contents.notebook, contents.files)
            outcome = service.submit(setup, job).result()
        if isinstance(outcome, WorkerFailed):
            raise outcome
        result = outcome.result
    standing = _standing(assignment.outline, result, root / "submission_metadata.json")
    print(standing.remark)  # Gradescope shows standard output to staff only.
    return _results(assignment, standing)


def _fitted(assignment: Assignment) -> Assignment:
    """Lower the limits to what the container has."""
    settings, container = assignment.settings, assignment.settings.gradescope
    limits = dataclasses.replace(
        settings.limits,
        memory_mb=min(settings.limits.memory_mb, container.memory_mb - _GRADER_MEMORY_MB),
        total_seconds=min(
            settings.limits.total_seconds, container.minutes * 60 * _SHARE_OF_WALL_CLOCK
        ),
    )
    return replace(
        assignment, outline=replace(assignment.outline, settings=replace(settings, limits=limits))
    )


def _standing(outline: Outline, result: Result, metadata_file: Path) -> Standing:
    metadata = json.loads(metadata_file.read_bytes()) if metadata_file.exists() else {}
    time = datetime.fromisoformat(metadata["created_at"]) if "created_at" in metadata else None
    usual = (metadata.get("assignment") or {}).get("due_date")
    own = {(user.get("assignment") or {}).get("due_date") for user in metadata.get("users") or ()}
    extensions = [
        Decision(0, "", "Gradescope", "Extension", about_attempt(1), "", Extension(until, ""))
        for until in sorted(datetime.fromisoformat(due) for due in own if due and due != usual)
    ]
    automatic = replace(outline, questions=tuple(q for q in outline.questions if not q.manual))
    attempt = Attempt(1, Sender("student", time=time), "", "", "", False, result)
    [standing] = Standings(automatic, [attempt], Decisions(extensions)).rows()
    return standing


def _results(assignment: Assignment, standing: Standing) -> dict[str, Any]:
    outline, result = assignment.outline, standing.result.for_student()
    visibility = outline.settings.gradescope.visibility
    tests: list[dict[str, Any]] = []
    for question in outline.questions:
        if question.manual or not (answer := result.question(question.id)):
            continue
        lines = [answer.advice, answer.hint and f"Hint: {answer.hint}"]
        lines += [f"This known slip keeps {points(answer.kept)} points."] if answer.kept else []
        lines += [f"{c.outcome}: {c.title} {c.message}".strip() for c in answer.checks]
        score = {} if answer.score is None else {"score": round(answer.score, 5)}
        output = "\n".join(filter(None, lines))
        tests.append({"name": question.id, **score, "max_score": question.points, "output": output})
    if result.notes:
        lines = [f"Cell {note.cell}, line {note.line}: {note.text}" for note in result.notes]
        tests.append({"name": "Lines that did not run as written", "output": "\n".join(lines)})
    if result.replaced:
        text = f"The assignment's own were used in place of yours: {', '.join(result.replaced)}."
        tests.append({"name": "Files that were not used", "output": text})
    for test in tests:
        test["visibility"] = visibility
    if assignment.in_process_tests and result.questions:
        # As in Otter, the visible cases are reported at once, without a score.
        public = [c for q in result.questions for c in q.checks if not c.hidden]
        lines = [f"{check.outcome}: {check.title}" for check in public]
        tests.insert(
            0, {"name": "Public Tests", "output": "\n".join(lines), "visibility": "visible"}
        )
    said = [result.problem or (_OUR_FAULT if standing.total is None else "")]
    if standing.held_by:
        said.append(_MAY_BE_OURS)
    if standing.late_percent:
        said.append(f"Handed in late: {points(standing.late_percent)}% is taken off the total.")
    return {
        "score": round(standing.earned or 0, 5),
        "output": " ".join(filter(None, said)) or "Your notebook was graded.",
        "output_format": "text",
        "test_output_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
    }


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
