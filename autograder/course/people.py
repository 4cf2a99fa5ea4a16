"""Finds a course's members, and lets them in or shuts them out."""

from msgspec.structs import replace

from autograder.course.settings import address_of
from autograder.errors import AutograderError
from autograder.model.course import CourseSettings, Member
from autograder.model.person import loose_id
from autograder.store.course import CourseStore
from autograder.store.keys import KeyKind
from autograder.text import clip, listing, suggest


def find_member(store: CourseStore, id: str) -> Member:
    return find_among(store.members(), id)


def find_among(members: list[Member], id: str) -> Member:
    members = [member for member in members if not member.is_removed]
    found = [member for member in members if member.id == id] or [
        member for member in members if loose_id(id) in map(loose_id, member.ids.values())
    ]
    if len(found) == 1:
        return found[0]
    if found:
        raise AutograderError(
            f"Several people have the id {id}: {listing(m.label for m in found)}."
        )
    near = suggest(id, (m.id for m in members)) or " Add them with `autograder people add`."
    raise AutograderError(f"Nobody in the course has the id {clip(id, 80)}.{near}")


def matching(members: list[Member], search: str) -> list[Member]:
    def text(member: Member) -> str:
        return " ".join([member.name, member.role, *member.ids.values()]).casefold()

    words = search.casefold().split()
    return [m for m in members if all(word in text(m) for word in words)] if words else members


def rename(store: CourseStore, member: Member, name: str) -> None:
    """It lets a roster with their new name be added."""
    store.keep_members([replace(member, name=name)])


def remove(store: CourseStore, member: Member) -> None:
    with store.transaction():
        store.keep_members([replace(member, is_removed=True)])
        store.keys.revoke(member.number)


def sign_in_link(store: CourseStore, settings: CourseSettings, member: Member) -> str:
    secret = store.keys.issue(member.number, KeyKind.LINK, settings.link_days)
    return f"{address_of(settings, store)}/sign-in/{secret}"


def link_table(store: CourseStore, settings: CourseSettings) -> list[list[str]]:
    table = [["id", "name", "email", "role", "link"]]
    with store.transaction():
        for member in (member for member in store.members() if not member.is_removed):
            email = next((id for id in member.ids.values() if "@" in id), "")
            link = sign_in_link(store, settings, member)
            table.append([member.id, member.name, email, member.role, link])
    return table
