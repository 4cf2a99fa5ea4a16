"""All of a standing that its student may see. Their pages draw on nothing else."""

from dataclasses import dataclass

from autograder.model.results import Result
from autograder.scoring.standing import Line, Standing
from autograder.store.decisions import CellComment


@dataclass(frozen=True)
class Grade:
    result: Result
    scores: dict[str, float | None]
    total: float | None
    so_far: float | None
    late_percent: float
    slip_days: int
    rescaled: bool
    is_final: bool
    is_held: bool
    comments: dict[str, list[Line]]
    cell_comments: list[CellComment]

    @classmethod
    def of(cls, standing: Standing) -> Grade:
        return cls(
            *(standing.result.for_student(), standing.scores, standing.total),
            *(standing.points_so_far, standing.late_percent, standing.slip_days),
            *(standing.rescaled, standing.is_final, bool(standing.held_by)),
            *(standing.comments, standing.cell_comments),
        )

    @property
    def lines(self) -> list[Line]:
        """Those on the total."""
        return self.comments.get("", [])
