"""The LMSs that are known."""

from autograder.lms import blackboard, brightspace, canvas, gradescope, moodle
from autograder.lms.lms import Lms
from autograder.lms.roster import Roster
from autograder.model.attempt import Sender
from autograder.model.person import Person

_LOOSEST_NAMING_LAST = (gradescope.LMS, moodle.LMS, blackboard.LMS, brightspace.LMS, canvas.LMS)
BY_NAME = {lms.name: lms for lms in _LOOSEST_NAMING_LAST}
_NONE = Lms("", lambda items: {}, Roster.find)


def lms_of(sender: Sender) -> Lms:
    return BY_NAME.get(sender.lms, _NONE)


def find_in(roster: Roster, sender: Sender) -> list[Person]:
    return lms_of(sender).find(roster, sender)
