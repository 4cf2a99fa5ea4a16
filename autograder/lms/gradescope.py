"""Gradescope's export of submissions. `autograder.gradescope` is what runs on the service."""

import re

import yaml

from autograder.errors import AutograderError
from autograder.lms.layout import PAPERWORK, Claim, Items, inside
from autograder.lms.lms import Lms
from autograder.lms.roster import Roster
from autograder.lms.times import parse_time
from autograder.model.attempt import Sender


def claims_in(items: Items) -> dict[str, Claim]:
    if (name := "submission_metadata.yml") not in items:
        return {}
    text = re.sub(rb"(?m)^\.\.\.\s*$", b"", items[name][0].read())
    try:
        entries = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        claims = {name: PAPERWORK}
        for folder in items.keys() & entries.keys():
            time = parse_time(entries[folder].get(":created_at", ""))
            senders = [
                Sender(
                    person.get(":sid") or person[":email"],
                    person.get(":name", ""),
                    "gradescope",
                    (person.get(":email", ""),),
                    time,
                )
                for person in entries[folder].get(":submitters") or ()
            ]
            claims[folder] = Claim(senders or [Sender(folder)], inside(items[folder], None))
    except (yaml.YAMLError, AttributeError, KeyError) as error:
        raise AutograderError(f"{name} is not as Gradescope writes it: {error!r}") from None
    return claims


LMS = Lms("gradescope", claims_in, Roster.find, repeats_group_work=True)
