"""Sums up everything but the submission that a result depends on."""

import functools
import hashlib
import sys
from pathlib import Path

from autograder.execution.environment import Environment
from autograder.folders import digest_of
from autograder.formats.sources import SETTINGS_FILE
from autograder.service.worker import Setup


def framework_digest() -> str:
    package = Path(__file__).parents[1]
    sources = sorted(package.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def fingerprint(setup: Setup) -> str:
    assignment, settings = setup.assignment, setup.assignment.settings
    # The deadline and the rubrics change totals, but not results.
    questions = [(q.id, settings.for_question(q.id)) for q in assignment.questions]
    rules = assignment.outline.otter
    parts = (
        framework_digest(),
        sys.version,
        Environment.of(sys.executable).versions,
        setup.versions,
        setup.containment.sandbox,
        (settings.seed, settings.limits, assignment.notebook_name),
        [(id, own.forbid, own.call_seconds) for id, own in questions],
        rules and (rules.seed, rules.seed_variable),
    )
    summary = hashlib.sha256(repr(parts).encode())
    digest_once = functools.cache(digest_of)  # A support file is among the sources too.
    for name, content in (*assignment.sources.items(), *assignment.support_files.items()):
        if name != f"{assignment.path.name}/{SETTINGS_FILE}":
            summary.update(repr(name).encode() + digest_once(content))
    return summary.hexdigest()
