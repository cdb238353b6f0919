"""Who may ask for what. A request that no handler declares for a socket is refused there."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, TypeVar, get_type_hints

from kiosk.config.paths import Socket
from kiosk.daemon.protocol.admin import Role
from kiosk.daemon.protocol.wire import Request

Handler = TypeVar("Handler", bound=Callable[..., Any])

OWNERS: tuple[Role, ...] = ("owner",)
ENROLLERS: tuple[Role, ...] = ("owner", "enroller")
AUDITORS: tuple[Role, ...] = ("owner", "auditor")
ADMINS: tuple[Role, ...] = ("owner", "enroller", "auditor")


@dataclass(frozen=True)
class Route:
    request: type[Request]
    handler: Callable[..., Any]
    sockets: Collection[Socket]
    roles: Collection[Role]
    passive: bool
    whole: bool


ROUTES: dict[str, Route] = {}


def serves(
    *sockets: Socket, roles: Collection[Role] = (), passive: bool = False, whole: bool = False
) -> Callable[[Handler], Handler]:
    """Declares `async def handler(kiosk, caller, request: SomeRequest)`, which yields if the request is a stream.

    Anyone may ask on `sockets`, and a signed-in admin with one of `roles` on the admin socket.
    A `passive` stream does not keep an idle admin signed in. A `whole` call runs to its end even if its client leaves.
    """

    def declare(handler: Handler) -> Handler:
        request = get_type_hints(handler)["request"]
        ROUTES[request.__name__] = Route(request, handler, sockets, roles, passive, whole)
        return handler

    return declare
