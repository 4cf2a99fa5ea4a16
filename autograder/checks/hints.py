"""Finds the declared mistake that a wrong answer makes, by comparing what the two give back."""

from collections.abc import Callable, Collection, Sequence
from statistics import median

from autograder.checks.examination import CaseId, Examination
from autograder.checks.output_distance import distance, leeway
from autograder.checks.programs import DECLARED_ANSWER_CELL
from autograder.checks.transcript import Transcript
from autograder.model.assignment import DeclaredAnswer

SAME_OUTPUT = 1e-4
"""Leaves room for single precision, and for solvers that stop at other points."""
Signature = dict[CaseId, tuple[Transcript, float]]
"""What a declared mistake gives back in each case that it fails, and the leeway around that."""


class HintMatcher:
    def __init__(
        self,
        declared: Sequence[DeclaredAnswer],
        expected: Examination,
        examine: Callable[[DeclaredAnswer], Examination],
    ) -> None:
        self._mistakes = [answer for answer in declared if answer.hint is not None]
        self._expected, self._examine = expected, examine
        self._signatures: dict[str, Signature] = {}

    def work_out_all(self) -> None:
        """Otherwise the first wrong answer waits while each mistake is run."""
        for mistake in self._mistakes:
            self._signature(mistake)

    def has_hints(self, question: str) -> bool:
        return any(mistake.question == question for mistake in self._mistakes)

    def match(
        self, found: Examination, question: str, failed: Collection[CaseId]
    ) -> DeclaredAnswer | None:
        """Name the mistake that gives this answer's outputs on most failing cases."""
        best, best_rank = None, (0.5, 0.0)
        for mistake in (mistake for mistake in self._mistakes if mistake.question == question):
            signature, gaps = self._signature(mistake), []
            for case in signature.keys() & failed:
                theirs, allowed = signature[case]
                if allowed and (gap := distance(found.transcripts[case], theirs)) <= allowed:
                    gaps.append(gap)
            share = len(gaps) / len({check for check, _ in signature.keys() | failed})
            if (rank := (share, -sum(gaps))) > best_rank:
                best, best_rank = mistake, rank
        return best

    def gap(self, mistake: DeclaredAnswer, found: Examination, failed: Collection[CaseId]) -> float:
        """Return how far an answer's outputs usually are from those of its mistake."""
        signature = self._signature(mistake)
        cases = signature.keys() & failed
        return median(distance(found.transcripts[case], signature[case][0]) for case in cases)

    def is_exactly(
        self, mistake: DeclaredAnswer, found: Examination, failed: Collection[CaseId]
    ) -> bool:
        """Whether the answer fails just where the mistake does, and with the same outputs."""
        signature = self._signature(mistake)
        return signature.keys() == set(failed) and all(
            allowed and distance(found.transcripts[case], theirs) <= min(allowed, SAME_OUTPUT)
            for case, (theirs, allowed) in signature.items()
        )

    def _signature(self, mistake: DeclaredAnswer) -> Signature:
        if mistake.where not in self._signatures:
            found = self._examine(mistake)
            # `verify` reports a broken one. Here it must only not cost a student their grade.
            broken = any(note.cell == DECLARED_ANSWER_CELL for note in found.report.notes)
            got, expected = found.transcripts, self._expected.transcripts
            self._signatures[mistake.where] = {
                case: (got[case], leeway(got[case], expected[case]))
                for case in ([] if broken else found.failures)
            }
        return self._signatures[mistake.where]
