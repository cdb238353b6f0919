"""Clients that misbehave, and the person who must not notice them."""

import json
import socket
import zlib
from contextlib import contextmanager, suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kiosk.config.paths import Socket
from kiosk.daemon import connection, server
from kiosk.daemon.protocol import people, wire
from kiosk.daemon.protocol.public import GetStatus, Watch
from kiosk.daemon.routes import ROUTES
from tests.appliance import ADMIN, PASSPHRASE, PATIENCE_S, wait_for
from tests.daemon.crowd import HELLO, crowd
from tests.daemon.rig import refused
from tests.daemon.standins import ADA


class Raw:
    def __init__(self, link):
        self.link, self._lines = link, link.makefile("rb")

    def ask(self, line):
        """The next reply, or None once the daemon has hung up."""
        with suppress(ConnectionError):
            self.link.sendall(line if isinstance(line, bytes) else json.dumps(line).encode() + b"\n")
        with suppress(ConnectionError):
            return next((json.loads(reply) for reply in self._lines if reply.strip()), None)


@contextmanager
def raw(rig, kind=Socket.PUBLIC):
    with socket.socket(socket.AF_UNIX) as link:
        with wire.address(rig.paths.socket(kind)) as name:
            link.connect(name)
        link.settimeout(PATIENCE_S)
        client = Raw(link)
        with client._lines:
            yield client


@pytest.mark.parametrize(
    ("line", "code"),
    [
        (b"GET / HTTP/1.1\r\n", "bad_request"),
        (b"\xff\xfe\x00\n", "bad_request"),
        (b'{"id": 0, "request": {"op": "Hello"}}\n', "bad_request"),
        (b'{"id": 1, "request": {"op": "\xed\xa0\x80"}}\n', "bad_request"),
        (b'{"id": 1, "request": ' + b"[" * 2000 + b"]" * 2000 + b"}\n", "bad_request"),
        (b'{"id": 1, "request": {"op": "GetStatus"}}\n', "bad_request"),
        (b'{"id": 1, "request": {"op": "Hello", "protocol": 2}}\n', "version"),
        (b"x" * 5000, "too_large"),
    ],
    ids=range(8),
)
def test_junk_gets_a_clear_refusal(rig, line, code):
    with raw(rig) as client:
        assert client.ask(line)["error"]["code"] == code


def test_random_bytes_never_fault_the_daemon(rig, caplog):
    @given(st.binary(min_size=1, max_size=200).filter(bytes.strip))
    def send(junk):
        with raw(rig) as client:
            assert client.ask(junk + b"\n")["error"]["code"] == "bad_request"

    send()
    assert not caplog.text


def test_odd_values_in_any_request_never_fault_the_daemon(rig, caplog):
    plain = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
    dates = st.sampled_from(["0001-01-01", "9999-12-31", "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00"])
    words = st.sampled_from(["1", "", "access.mode", "access.timezone", "written", "owner", 1, 2**62, 2**63])
    values = words | dates | plain | st.lists(words, max_size=2) | st.dictionaries(st.just("name"), words)
    waiting = {"SignIn", "SignOut", "ReadCard", "AskConsent", "Trial", "SetUp", "RemoveAdmin", "UpdateAdmin", "Hello"}
    calls = [
        route.request for op, route in ROUTES.items() if op not in waiting and issubclass(route.request, wire.Call)
    ]
    requests = st.sampled_from([call for call in calls if call.__struct_fields__]).flatmap(
        lambda call: st.fixed_dictionaries(
            {"op": st.just(call.__name__), call.__struct_fields__[0]: values},
            optional=dict.fromkeys(call.__struct_fields__[1:], values),
        )
    )
    with raw(rig, Socket.ADMIN) as client:
        client.ask(HELLO)
        client.ask({"id": 1, "request": {"op": "SignIn", "name": ADMIN, "passphrase": PASSPHRASE}})

        @settings(max_examples=300)
        @given(requests)
        def send(request):
            assert client.ask({"id": 1, "request": request})["id"] == 1
            assert not [record for record in caplog.records if record.levelname == "ERROR"], caplog.text

        send()


@pytest.mark.parametrize(
    "frame",
    [
        people.Frame(8, 8, (1, 1, 0, 0), b"not zlib"),
        people.Frame(8, 8, (1, 1, 0, 0), zlib.compress(bytes(10**7))),
        people.Frame(1, 1, (400, 400, 0, 0), zlib.compress(np.float32("nan").tobytes())),
        people.Frame(1, 1, (400, 400, 0, 0), zlib.compress(np.float32(3e38).tobytes())),
        people.Frame(1, 1, (1e-300, 400, 0, 0), zlib.compress(bytes(4))),
        people.Frame(1, 1, (400, 1e9, 0, 0), zlib.compress(bytes(4))),
    ],
)
def test_a_bad_frame_is_refused(rig, frame):
    with refused("bad_request"):
        rig.call(people.TryCapture([frame], "1"))


def test_frames_past_the_limit_are_refused_before_they_are_unpacked(rig):
    with refused("too_large"):
        rig.call(people.TryCapture([people.Frame(8192, 8192, (1, 1, 0, 0), b"")], "1"))


def test_a_connection_runs_only_so_many_requests(rig):
    with raw(rig) as client:
        client.ask(HELLO)
        replies = [client.ask({"id": number, "request": {"op": "Watch"}}) for number in range(2, 19)]
    assert replies[-1]["error"]["code"] == "busy" and all(reply["more"] for reply in replies[:-1])


def test_the_person_is_served_among_hundreds_of_silent_stalled_and_flooding_clients(rig):
    with crowd(rig.paths, server.MAX_CLIENTS[Socket.PUBLIC] + 100):
        wait_for(lambda: len(rig.kiosk.callers) > 200)
        assert rig.attempt(ADA, "1").outcome == "granted"
        assert sum(caller.socket is Socket.PUBLIC for caller in rig.kiosk.callers.copy()) <= 257
    wait_for(lambda: len(rig.kiosk.callers) == 2)


def test_a_client_that_stops_reading_is_dropped(rig, monkeypatch):
    monkeypatch.setattr(connection, "STALL_S", 0.05)
    rig.set("access.attempt_s", 60)
    rig.begin("1")
    before = len(rig.kiosk.callers)
    stalled = rig.client().stream(Watch(160))
    wait_for(lambda: len(rig.kiosk.callers) == before)
    assert rig.call(GetStatus()).set_up and stalled
