"""Makes the stand-ins for the objects in a reply, each with as much trust as it deserves."""

from collections.abc import Callable
from weakref import WeakValueDictionary

from autograder.checks.expectations import Expectations, current_place, screened
from autograder.execution.host.failures import Stage, StudentFailure
from autograder.execution.host.remote import Act, Link, Remote, link_of, stand_in
from autograder.execution.host.session import Session
from autograder.execution.protocol.messages import Raised, Returned
from autograder.execution.protocol.values import BY_NAME, ORIGINAL, Handle
from autograder.model.results import Outcome

Make = Callable[[Handle], Remote]


class StandInMaker:
    def __init__(
        self, session: Session, act: Act, expectations: Expectations | None, *, is_trial: bool
    ) -> None:
        """In the trial run, `expectations` are filled in. Without any, every object is expected."""
        self._session, self._act = session, act
        self._expectations, self._is_trial = expectations, is_trial
        self._made: WeakValueDictionary[tuple[object, ...], Remote] = WeakValueDictionary()
        self.kinds: set[str] = set()
        """Collects the names of the objects' classes."""

    def make(self, handle: Handle, *, is_expected: bool = True, label: str = "") -> Remote:
        """One object has one stand-in, so that `model.fit(X, y) is model` holds."""
        owner = id(self._session), 0 if handle.id == BY_NAME else self._session.generation
        if (remote := self._made.get((owner, handle, is_expected))) is None:
            link = Link(handle, owner, self._act, label or handle.kind, is_expected)
            remote = self._made[owner, handle, is_expected] = stand_in(link)
        return remote

    def during(
        self, request: Callable[[Make], Returned | Raised], label: str, *, is_expected: bool
    ) -> Returned | Raised:
        """Make a request. Whatever comes from an unexpected object is unexpected too."""
        name, expectations = label.rpartition(".")[2], self._expectations
        has_objects, routes = False, None

        def make(handle: Handle) -> Remote:
            nonlocal has_objects, routes
            if handle.kind == ORIGINAL:
                return self.make(Handle(handle.id, handle.kind, "__call__"), label=label)
            if expectations and not (has_objects or self._is_trial):
                routes = expectations.routes(current_place(), name)
            has_objects = True
            self.kinds.add(handle.kind)
            return self.make(handle, is_expected=is_expected and routes != set())

        reply = request(make)
        if expectations and self._is_trial and isinstance(reply, Returned):
            expectations.note(current_place(), name, reply.value, had_objects=has_objects)
        elif routes and isinstance(reply, Returned):
            reply.value = screened(reply.value, routes, self._distrust)
        return reply

    def _distrust(self, value: object) -> Remote:
        if not isinstance(value, Remote):
            message = "Expected plain data, such as numbers, but got objects."
            raise StudentFailure(Outcome.FAILED, message, Stage.TYPE)
        return self.make(link_of(value).handle, is_expected=False)
