"""Answers on which the old tests and the new checks have to agree."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, zip_longest

from autograder.authoring.mutants import mutate_source
from autograder.conversion.draft import Sample
from autograder.formats.master import as_json
from autograder.model.notebook import Cell

_MOST_MUTANTS = 30
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def as_notebook(cells: Sequence[Cell]) -> bytes:
    document = {"cells": [*map(as_json, cells)], "metadata": {"kernelspec": _KERNEL}}
    return json.dumps(document | {"nbformat": 4, "nbformat_minor": 4}, indent=1).encode() + b"\n"


def samples_of(cells: Sequence[Cell], stubs: Mapping[int, str]) -> Iterator[Sample]:
    """Yield the solution, the blank handout, and small slips in each answer in turn.

    `stubs` has the handout's text for each answer cell, by its position.
    """

    def changed(sources: Mapping[int, str]) -> bytes:
        return as_notebook(
            [replace(c, source=sources.get(n, c.source)) for n, c in enumerate(cells)]
        )

    def slips(position: int) -> Iterator[Sample]:
        for _, source, diff, _ in mutate_source(cells[position].source, ()):
            lines = [line[1:].strip() for line in diff.split("\n") if line.startswith("+")]
            yield Sample(f"an answer with `{'; '.join(lines)}`", changed({position: source}))

    yield Sample("the solution", changed({}))
    yield Sample("the blank handout", changed(stubs))
    rounds = zip_longest(*map(slips, stubs))
    yield from islice((sample for round in rounds for sample in round if sample), _MOST_MUTANTS)
