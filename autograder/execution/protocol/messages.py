"""Every message that crosses the channel, and the channel itself."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from autograder.execution.protocol.crossing import Crossing, Ties
from autograder.execution.protocol.frames import ChannelError, read_frame, write_frame
from autograder.execution.protocol.values import Decoder, Encoder, Handle


@dataclass
class Request:
    """The grader asks for one of the runtime's operations."""

    operation: str
    arguments: list[Any]


@dataclass
class Returned:
    value: Any


@dataclass
class Raised:
    kinds: list[str]
    """The exception's class and its bases, by name."""
    text: str
    cell: int = 0
    line: int = 0
    file: str = ""
    """The student's own module that the line is in, if it is in no cell."""

    @property
    def place(self) -> str:
        holder = self.file[:80] or (f"cell {self.cell}" if self.cell else "")
        return holder and f"{holder}, line {self.line}"


@dataclass
class Started:
    """A top-level statement is about to run."""

    cell: int
    statement: int
    line: int
    calls: list[str]
    """The notebook's own functions that it may reach."""


@dataclass
class PassedOver:
    """A statement failed, and the notebook goes on without it."""

    cell: int
    line: int
    kind: str
    text: str
    causes: list[tuple[str, str, str]]


@dataclass
class RanLate:
    """A statement that came before its inputs has run, after the last cell."""

    cell: int
    line: int


@dataclass
class Tested:
    """A test cell has ended."""

    cell: int
    kind: str = ""
    """The class of its error, if it had one."""
    text: str = ""
    line: int = 0
    """In the test itself."""
    place: str = ""
    """In the student's code, if that raised it."""
    causes: list[tuple[str, str, str]] = field(default_factory=list)
    result: float | bool | None = None
    """The value of its last line, if that could be a score."""
    complaint: str = ""
    """What it wrote to standard error."""


@dataclass
class Refused:
    """The request that is about to be answered met these refusals."""

    causes: list[tuple[str, str, str]]


@dataclass
class Callback:
    """The student's code calls a function that a check gave it."""

    id: int
    args: list[Any]
    kwargs: dict[str, Any]


@dataclass
class Checkpoint:
    """The notebook calls `grader.check`, or has come to a cell that was withheld."""

    name: str


Message = (
    Request
    | Returned
    | Raised
    | Started
    | PassedOver
    | RanLate
    | Tested
    | Refused
    | Callback
    | Checkpoint
)
_KINDS: dict[str, type[Message]] = {kind.__name__: kind for kind in Message.__args__}
_REPORTS = {Started, PassedOver, RanLate, Tested, Refused}
"""These are sent often, and their fields are JSON as they stand."""


@dataclass
class Channel:
    read_fd: int
    write_fd: int
    export: Callable[[object], Handle | None]
    resolve: Callable[[Handle], object]
    build: Callable[[dict[str, Any], type[Message]], Message] = lambda fields, kind: kind(**fields)
    """Makes a message from its fields. The grader's end validates them here."""
    pack: Callable[[list[object]], bytes] | None = None
    """Only the grader's end has this, and only the student's has `unpack`."""
    unpack: Callable[[memoryview], Sequence[object]] | None = None
    unreadable: Collection[str] = ()
    ties: Ties = field(default_factory=Ties)
    last_weight: int = 0
    """About how much memory the last message received fills."""

    def send(self, message: Message) -> None:
        if type(message) in _REPORTS:
            write_frame(self.write_fd, [type(message).__name__, vars(message), 0], [])
            return
        is_call = isinstance(message, Request | Callback)
        encoder = Encoder(self.export, Crossing(is_call, not self.pack, self.ties, self.unreadable))
        fields = {name: encoder.encode(value) for name, value in vars(message).items()}
        packed = self.pack(encoder.parcels) if self.pack and encoder.parcels else b""
        tree = [type(message).__name__, fields, len(packed)]
        write_frame(self.write_fd, tree, [packed, *encoder.blobs])

    def receive(self) -> Message:
        tree, blob, self.last_weight = read_frame(self.read_fd)
        try:
            name, fields, packed = tree
            kind = _KINDS[name]
            if kind in _REPORTS:
                return self.build(fields, kind)
            parcels = self.unpack(blob[:packed]) if self.unpack and packed else ()
            crossing = Crossing(kind in (Request, Callback), not self.unpack, self.ties)
            decoder = Decoder(blob[packed:], self.resolve, crossing, parcels)
            return self.build({k: decoder.decode(v) for k, v in fields.items()}, kind)
        except ImportError:
            raise  # A package is broken or absent at this end, which is not the sender's fault.
        except Exception as error:
            raise ChannelError("bad message") from error
