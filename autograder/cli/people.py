"""`autograder people`."""

from pathlib import Path

import click

from autograder.cli import options

_id = click.argument("id")


@click.group()
def people() -> None:
    """Say who is in the course, and let them in. ID is the roster's id."""


@people.command()
@click.argument("roster", type=options.FILE)
@click.option(
    "--role",
    type=click.Choice(["student", "ta", "instructor"], False),
    default="student",
    show_default=True,
)
@click.option("--groups/--no-groups", default=None, help="Whether each Group shares its work.")
@click.option("--change-roles", is_flag=True, help="Give this role to those who have another.")
@click.option("--reinstate", is_flag=True, help="Let in again those who were removed.")
@options.encoding
def add(
    roster: Path,
    role: str,
    groups: bool | None,
    change_roles: bool,
    reinstate: bool,
    encoding: str | None,
) -> None:
    """Add a roster's people, or bring them up to date. Nobody is removed."""
    from autograder.course.enrolment import Wishes, enrol
    from autograder.course.settings import open_store
    from autograder.lms.roster import Roster
    from autograder.lms.text_files import decode
    from autograder.model.course import Role
    from autograder.text import count, listing

    listed = Roster(str(roster), decode(str(roster), roster.read_bytes(), encoding))
    done = enrol(open_store(), listed, Wishes(Role(role), groups, change_roles, reinstate))
    click.echo(f"Added {count(done.new, 'TA' if role == 'ta' else role)}.", nl=False)
    click.echo(f" Brought {done.changed:,} up to date." if done.changed else "")
    if done.groups:
        click.echo(f"Members of {count(done.groups, 'group')} will see and share their work.")
    if done.still_staff:
        click.echo(f"Still staff: {listing(member.label for member in done.still_staff)}.")
    if done.still_removed:
        names = listing(member.label for member in done.still_removed)
        click.echo(f"Still removed, unless you pass --reinstate: {names}.")


@people.command()
@click.argument("id", required=False)
@click.option("--all", "everyone", is_flag=True, help="Print a CSV of links, for a mail merge.")
def link(id: str | None, everyone: bool) -> None:
    """Print a personal sign-in link, which works once."""
    from autograder.course.people import find_member, link_table, sign_in_link
    from autograder.course.settings import open_store, read_course
    from autograder.reports.files import to_csv

    if everyone == (id is not None):
        raise click.UsageError("Give either an ID or --all.")
    store, settings = open_store(), read_course()
    if id is None:
        click.echo(to_csv(link_table(store, settings)), nl=False)
    else:
        click.echo(sign_in_link(store, settings, find_member(store, id)))


@people.command()
@_id
def token(id: str) -> None:
    """Print a token that can hand in as a student, and read their feedback."""
    from autograder.course.people import find_member
    from autograder.course.settings import open_store
    from autograder.store.keys import KeyKind

    store = open_store()
    click.echo(store.keys.issue(find_member(store, id).number, KeyKind.TOKEN))


@people.command()
@_id
def revoke(id: str) -> None:
    """End all of someone's tokens, links and sessions."""
    from autograder.course.people import find_member
    from autograder.course.settings import open_store

    store = open_store()
    store.keys.revoke((member := find_member(store, id)).number)
    click.echo(f"{member.label} is signed out, and their tokens and links no longer work.")


@people.command()
@_id
def remove(id: str) -> None:
    """Shut someone out of the course. Their work is kept."""
    from autograder.course import people as course_people
    from autograder.course.settings import open_store

    store = open_store()
    course_people.remove(store, member := course_people.find_member(store, id))
    click.echo(f"Removed {member.label}.")


@people.command()
@_id
@click.argument("name")
def rename(id: str, name: str) -> None:
    """Change someone's name, so that a roster which has the new one can be added."""
    from autograder.course import people as course_people
    from autograder.course.settings import open_store

    store = open_store()
    course_people.rename(store, member := course_people.find_member(store, id), name)
    click.echo(f"{member.id} is now {name}.")
