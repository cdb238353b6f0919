"""What is published over MQTT, and where. Every field that leaves the kiosk is named in this file."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from kiosk.daemon.protocol.doors import DoorEvent, Event
from kiosk.daemon.protocol.public import Status
from kiosk.doors.settings import MqttSettings

LATE = timedelta(seconds=5)

# The retained states that each door event switches on or off.
STATES: dict[str, dict[str, bool]] = {
    DoorEvent.UNLOCKED: {"unlocked": True},
    DoorEvent.LOCKED: {"unlocked": False},
    DoorEvent.OPENED: {"open": True},
    DoorEvent.CLOSED: {"open": False, "held_open": False, "forced": False},
    DoorEvent.HELD_OPEN: {"held_open": True},
    DoorEvent.FORCED: {"forced": True},
    DoorEvent.TAMPER: {"tamper": True},
    DoorEvent.TAMPER_CLEARED: {"tamper": False},
    DoorEvent.CONTROLLER_ONLINE: {"controller": True},
    DoorEvent.CONTROLLER_OFFLINE: {"controller": False},
}
# Each state's name and device class in Home Assistant. All are read-only, so none has a command topic.
ENTITIES = {
    "unlocked": ("Lock", "lock"),
    "open": ("Door", "door"),
    "held_open": ("Held open", "problem"),
    "forced": ("Forced", "problem"),
    "tamper": ("Tamper", "tamper"),
    "controller": ("Controller", "connectivity"),
}
VERDICTS = ["granted", "refused"]


class Message(NamedTuple):
    topic: str
    payload: str
    retain: bool = True


class Topics:
    def __init__(self, settings: MqttSettings) -> None:
        self._settings = settings
        self._base = f"kiosk/{settings.name}"

    def availability(self, online: bool) -> Message:
        return Message(f"{self._base}/availability", "online" if online else "offline")

    def health(self, status: Status) -> Message:
        fields = {
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
            "version": status.version,
            "sensor": status.sensor,
            "frames_per_s": round(status.frames_per_s, 1),
            "door_output": status.door_output,
        }
        return Message(f"{self._base}/health", json.dumps(fields))

    def event(self, event: Event) -> Message:
        fields = {"cursor": event.cursor, "time": event.time.isoformat(), "kind": event.kind, "late": _is_late(event)}
        return Message(f"{self._base}/events", json.dumps(fields | self._details(event)), retain=False)

    def attempt(self, event: Event) -> Message | None:
        """Home Assistant dates an event by its arrival and runs automations on it, so it gets only live verdicts."""
        if event.kind not in VERDICTS or _is_late(event):
            return None
        fields = {"event_type": event.kind} | self._details(event)
        return Message(f"{self._base}/attempt", json.dumps(fields), retain=False)

    def state(self, name: str, on: bool) -> Message:
        return Message(f"{self._base}/state/{name}", "ON" if on else "OFF")

    def announce_state(self, name: str) -> Iterator[Message]:
        title, device_class = ENTITIES[name]
        topic = self.state(name, True).topic
        return self._discovery("binary_sensor", name, name=title, device_class=device_class, state_topic=topic)

    def announce(self) -> Iterator[Message]:
        yield from self._discovery(
            "event", "attempt", name="Attempt", state_topic=f"{self._base}/attempt", event_types=VERDICTS
        )
        yield from self._discovery(
            "sensor",
            "sensor",
            name="Depth sensor",
            state_topic=f"{self._base}/health",
            value_template="{{ value_json.sensor }}",
            entity_category="diagnostic",
        )

    def _details(self, event: Event) -> dict[str, Any]:
        person = event.person if self._settings.send_ids else None
        return {key: value for key, value in {"reason": event.reason, "person": person}.items() if value}

    def _discovery(self, component: str, entity: str, **fields: Any) -> Iterator[Message]:
        if prefix := self._settings.discovery_prefix:
            node = f"kiosk_{self._settings.name}"
            fields |= {
                "unique_id": f"{node}_{entity}",
                "availability_topic": self.availability(True).topic,
                "device": {"identifiers": [node], "name": f"Kiosk {self._settings.name}", "model": "kiosk"},
            }
            yield Message(f"{prefix}/{component}/{node}/{entity}/config", json.dumps(fields))


def _is_late(event: Event) -> bool:
    return abs(datetime.now(UTC) - event.time) > LATE
