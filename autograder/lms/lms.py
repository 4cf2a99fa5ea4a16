"""What each LMS's module supplies. Nothing outside this package asks which LMS it is."""

from collections.abc import Callable
from dataclasses import dataclass

from autograder.lms.layout import Claim, Items
from autograder.lms.roster import Roster
from autograder.lms.upload import Table, Upload
from autograder.model.attempt import Sender
from autograder.model.person import Person


@dataclass(frozen=True)
class Lms:
    name: str
    claims_in: Callable[[Items], dict[str, Claim]]
    """Claims the top-level files and folders whose names it can read."""
    find: Callable[[Roster, Sender], list[Person]]
    """Returns whoever fits best. More than one means that it cannot be told."""
    upload_sheet: Callable[[Upload], Table] | None = None
    quotes_every_cell: bool = False
    says_who_is_late: bool = False
    """Though it gives no times."""
    repeats_group_work: bool = False
    """A group's one submission is listed under each member, at the same instant."""
    nameless: str = ""
    """What it calls every student in an anonymous download."""
