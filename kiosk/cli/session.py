"""An admin's credentials, from the environment or the terminal, and a connection signed in with them."""

import os
import sys
from getpass import getpass

from kiosk.daemon.client import Client, Socket
from kiosk.daemon.protocol.admin import SignIn
from kiosk.errors import KioskError

START_WAIT_S = 3.0  # a script may have launched the daemon on the line before


def ask(prompt: str, variable: str, secret: bool = False) -> str:
    """That environment variable, else what is typed at the prompt."""
    if answer := os.environ.get(variable):
        return answer
    if not sys.stdin.isatty():
        raise KioskError(f"{variable}: not set, and there is no terminal to ask on; set it")
    try:
        if secret:
            return getpass(f"{prompt}: ")
        print(f"{prompt}: ", end="", file=sys.stderr, flush=True)
        return input().strip()
    except EOFError as error:
        raise KioskError(f"{prompt}: nothing was typed") from error


def credentials() -> tuple[str, str]:
    return ask("Admin", "KIOSK_ADMIN"), ask("Passphrase", "KIOSK_PASSPHRASE", secret=True)


def signed_in() -> Client:
    """For a `with` statement. A stopped daemon is reported before anything is asked for."""
    client = Client(Socket.ADMIN, wait_s=START_WAIT_S)
    try:
        client.call(SignIn(*credentials()))
    except BaseException:
        client.close()
        raise
    return client
