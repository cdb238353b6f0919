"""The relay's GPIO lines, through gpiod."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import gpiod
from gpiod.line import Bias, Direction, Edge, Value

from kiosk.doors.settings import RelaySettings
from kiosk.errors import KioskError


class Lines:
    """Holds the lines, with the lock engaged from the moment they are claimed.

    Every switch is wired to ground against a pull-up. The contact and the tamper switch are closed at rest, so a cut
    wire raises the alarm; the exit button is open at rest, so a cut wire opens nothing.
    """

    def __init__(self, settings: RelaySettings, with_inputs: bool = True) -> None:
        inputs = settings.inputs if with_inputs else {}
        wanted: dict[Any, gpiod.LineSettings | None] = {
            line: gpiod.LineSettings(
                direction=Direction.INPUT,
                edge_detection=Edge.BOTH,
                bias=Bias.PULL_UP,
                active_low=name == "exit_button",
                debounce_period=timedelta(milliseconds=settings.debounce_ms),
            )
            for name, line in inputs.items()
        }
        wanted[settings.lock_line] = gpiod.LineSettings(
            direction=Direction.OUTPUT, active_low=settings.lock_active_low, output_value=Value.INACTIVE
        )
        try:
            self._request = gpiod.request_lines(settings.chip, wanted, consumer="kiosk-door")
        except (OSError, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise KioskError(
                f"{settings.chip}: cannot claim lines {sorted(wanted)}: {cause}; `gpioinfo` lists the free ones"
            ) from error
        self._lock_line = settings.lock_line
        self._names = {line: name for name, line in inputs.items()}

    def fileno(self) -> int:
        return self._request.fd

    def release_lock(self, released: bool) -> None:
        self._request.set_value(self._lock_line, Value.ACTIVE if released else Value.INACTIVE)

    def levels(self) -> dict[str, bool]:
        """Each input now. True is a door open, a button pressed or a case open."""
        return {name: self._request.get_value(line) == Value.ACTIVE for line, name in self._names.items()}

    def changes(self) -> Iterator[tuple[str, bool]]:
        """The edges that are waiting, oldest first."""
        if not self._request.wait_edge_events(0):
            return
        for edge in self._request.read_edge_events():
            yield self._names[edge.line_offset], edge.event_type == gpiod.EdgeEvent.Type.RISING_EDGE

    def close(self) -> None:
        # Some boards, the Raspberry Pi among them, go on driving a line after it is given up.
        self.release_lock(False)
        self._request.release()
