"""The daemon's log on standard error. Nothing personal goes in: who did what is in the encrypted audit trail."""

import logging
import os
import traceback
from pathlib import Path

log = logging.getLogger("kiosk")

_PRIORITIES = {logging.DEBUG: 7, logging.INFO: 6, logging.WARNING: 4}  # of syslog(3); the rest are errors, 3


class _Lines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = record.getMessage().partition("\n")[0]
        if record.exc_info and record.exc_info[1]:
            line = f"{line}: {describe(record.exc_info[1])}"
        if "JOURNAL_STREAM" in os.environ:
            return f"<{_PRIORITIES.get(record.levelno, 3)}>{line}"
        return f"{self.formatTime(record, '%H:%M:%S')} {line}"


def describe(error: BaseException) -> str:
    """Its type and place. Its message is left out, since that may quote a name or a PIN."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    places = traceback.extract_tb(error.__traceback__)[-3:]
    return " < ".join([type(error).__name__, *(f"{Path(at.filename).name}:{at.lineno}" for at in reversed(places))])


def start() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Lines())
    logging.getLogger().addHandler(handler)
    log.setLevel(logging.INFO)
