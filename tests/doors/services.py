"""Starts the integrations as a technician does: a settings file, and a command."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager


def configure(paths, service, values):
    file = paths.config / f"{service}.toml"
    file.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items()))
    file.chmod(0o600)
    return file


@contextmanager
def command(paths, *arguments):
    """`process.output()` is all that it has printed so far."""
    log = paths.state / f"{'-'.join(arguments[:2])}.log"
    environment = os.environ | {"KIOSK_STATE": str(paths.state)}
    with log.open("w") as file:
        process = subprocess.Popen(
            [sys.executable, "-m", "kiosk", *arguments], stdout=file, stderr=file, env=environment
        )
    process.output = log.read_text
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def service(paths, name, values):
    configure(paths, name, values)
    return command(paths, "door", name)
