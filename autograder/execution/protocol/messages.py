"""Every message that crosses the channel, and the channel itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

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
    """The notebook calls `grader.check`."""

    name: str


Message = (
    Request | Returned | Raised | Started | PassedOver | RanLate | Refused | Callback | Checkpoint
)
_KINDS: dict[str, type[Message]] = {kind.__name__: kind for kind in Message.__args__}


@dataclass
class Channel:
    read_fd: int
    write_fd: int
    export: Callable[[object], Handle]
    resolve: Callable[[Handle], object]
    build: Callable[[dict[str, Any], type[Message]], Message] = lambda fields, kind: kind(**fields)
    """Makes a message from its fields. The grader's end validates them here."""
    last_weight: int = 0
    """About how much memory the last message received fills."""

    def send(self, message: Message) -> None:
        encoder = Encoder(self.export)
        fields = {name: encoder.encode(value) for name, value in vars(message).items()}
        write_frame(self.write_fd, [type(message).__name__, fields], encoder.blobs)

    def receive(self) -> Message:
        tree, blob, self.last_weight = read_frame(self.read_fd)
        decoder = Decoder(blob, self.resolve)
        try:
            kind, fields = tree
            return self.build({k: decoder.decode(v) for k, v in fields.items()}, _KINDS[kind])
        except ImportError:
            raise  # The grader lacks a package, which is not the sender's fault.
        except Exception as error:
            raise ChannelError("bad message") from error
