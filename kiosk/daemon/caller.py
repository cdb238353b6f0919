"""What the daemon knows about the client at the other end of a connection."""

import asyncio
from dataclasses import dataclass, field

from kiosk.access.enrolment import Enrolment
from kiosk.config.paths import Socket
from kiosk.daemon.protocol.wire import Code, Refusal
from kiosk.gallery.records import Account


@dataclass(eq=False)
class Caller:
    socket: Socket
    greeted: bool = False
    account: Account | None = None
    enrolment: Enrolment | None = None
    privileged: set[asyncio.Task[None]] = field(default_factory=set)  # running requests that rest on the sign-in

    @property
    def signed_in(self) -> Account:
        if self.account is None:
            raise Refusal(Code.SIGN_IN, "not signed in, or idle for too long; sign in")
        return self.account

    @property
    def admin(self) -> str:
        return self.signed_in.name

    def sign_out(self) -> None:
        self.account = self.enrolment = None
        for task in self.privileged - {asyncio.current_task()}:
            task.cancel()
