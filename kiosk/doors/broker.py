"""One connection to the MQTT broker, through paho-mqtt. It subscribes to nothing."""

import socket
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from kiosk.doors.settings import MqttSettings
from kiosk.doors.topics import Message
from kiosk.errors import KioskError

KEEPALIVE_S = 30
ANSWER_S = 15.0


class BrokerLost(KioskError):
    """The broker cannot be reached, refused us or went away."""


def tls_context(settings: MqttSettings) -> ssl.SSLContext | None:
    """Checks the broker's certificate and name. No setting turns that off."""
    try:
        return ssl.create_default_context(cafile=settings.ca_file or None) if settings.tls else None
    except OSError as error:
        raise KioskError(f"ca_file: {settings.ca_file}: not a readable PEM certificate ({error.strerror})") from error


class Broker:
    """Never reconnects, so paho keeps no queue: what was not acknowledged is read again from the audit trail."""

    def __init__(
        self, settings: MqttSettings, tls: ssl.SSLContext | None, will: Message, on_lost: Callable[[], None]
    ) -> None:
        self.where = f"{settings.host}:{settings.port}"
        self.fault: BrokerLost | None = None
        self._will, self._on_lost = will, on_lost
        self._answered = threading.Event()
        client = self._client = Client(
            CallbackAPIVersion.VERSION2, f"kiosk-{settings.name}", reconnect_on_failure=False
        )
        client.on_connect = lambda _client, _data, _flags, reason, _properties: self._connected(reason)
        client.on_disconnect = lambda *_: self._fail("the connection was closed")
        client.will_set(will.topic, will.payload, qos=1, retain=True)
        if settings.username:
            client.username_pw_set(settings.username, settings.password)
        if tls:
            client.tls_set_context(tls)
        try:
            client.connect(settings.host, settings.port, KEEPALIVE_S)
        except (OSError, ValueError) as error:
            fix = "check ca_file and host" if isinstance(error, ssl.SSLCertVerificationError) else "check host and port"
            raise BrokerLost(f"{self.where}: {error}; {fix}") from error
        if isinstance(link := client.socket(), socket.socket):
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a second message waits 40 ms
        client.loop_start()
        if not self._answered.wait(ANSWER_S):
            self._fail("no answer; check port and tls")
        if self.fault:
            self.close()
            raise self.fault

    def publish(self, message: Message) -> None:
        """Returns once the broker has acknowledged it."""
        sent = self._client.publish(message.topic, message.payload, qos=1, retain=message.retain)
        deadline_s = time.monotonic() + ANSWER_S
        with suppress(RuntimeError):  # paho's word for "not connected"
            while not self.fault and time.monotonic() < deadline_s:
                sent.wait_for_publish(0.2)
                if sent.is_published():
                    return
        raise self.fault or BrokerLost(f"{self.where}: a message was not acknowledged")

    def close(self) -> None:
        if not self.fault:  # a broker discards the will at a polite goodbye
            self._client.publish(self._will.topic, self._will.payload, qos=0, retain=True)
        self._client.on_disconnect = None
        self._client.disconnect()
        self._client.loop_stop()

    def _connected(self, reason: ReasonCode) -> None:
        if reason.is_failure:
            self._fail(f"{reason}; check username and password")
        self._answered.set()

    def _fail(self, cause: str) -> None:
        self.fault = self.fault or BrokerLost(f"{self.where}: {cause}")
        self._answered.set()
        self._on_lost()
