"""The signed-in connection, and work that uses it."""

from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Concatenate, NamedTuple, ParamSpec, TypeVar

from textual.css.query import NoMatches
from textual.dom import DOMNode
from textual.message import Message

from kiosk.daemon.async_client import AsyncClient
from kiosk.daemon.protocol.admin import Session
from kiosk.daemon.protocol.wire import Code, Refusal, Unavailable
from kiosk.errors import KioskError

Node = TypeVar("Node", bound=DOMNode)
Arguments = ParamSpec("Arguments")


class Link(NamedTuple):
    client: AsyncClient
    session: Session

    @property
    def owns(self) -> bool:
        return self.session.role == "owner"

    @property
    def enrols(self) -> bool:
        return self.session.role != "auditor"

    @property
    def audits(self) -> bool:
        return self.session.role != "enroller"


class Failed(Message):
    """Bubbles up to whatever can show it."""

    def __init__(self, error: KioskError) -> None:
        super().__init__()
        self.error = error


def ends_session(error: KioskError) -> bool:
    return isinstance(error, Unavailable) or (isinstance(error, Refusal) and error.code is Code.SIGN_IN)


def sentence(error: object) -> str:
    text = str(error)
    return text[:1].upper() + text[1:] if text.split(" ")[0].isalpha() else text


def task(
    method: Callable[Concatenate[Node, Arguments], Awaitable[None]],
) -> Callable[Concatenate[Node, Arguments], None]:
    """Runs a method in the background, in place of its last run. A `KioskError` becomes a `Failed`."""

    @wraps(method)
    def start(node: Node, /, *arguments: Arguments.args, **options: Arguments.kwargs) -> None:
        async def guarded() -> None:
            try:
                await method(node, *arguments, **options)
            except KioskError as error:
                node.post_message(Failed(error))
            except NoMatches:
                if not node._pruning:  # Textual removes a closing screen's widgets before it stops its workers
                    raise

        node.run_worker(guarded, group=method.__name__, exclusive=True)  # type: ignore[arg-type]

    return start
