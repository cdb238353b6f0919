"""The MQTT service, as a process, against mosquitto."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.appliance import wait_for
from tests.doors.peers import certificate
from tests.doors.services import service


@pytest.fixture
def start(daemon, broker, stack):
    def started(online=True, **changes):
        before = broker.payloads("availability").count("online")
        process = stack.enter_context(service(daemon.paths, "mqtt", broker.settings(**changes)))
        wait_for(lambda: not online or broker.payloads("availability").count("online") > before)
        return process

    return started


def cursors(broker):
    """Delivery is at least once: the last event before a break may come again."""
    return list(dict.fromkeys(record["cursor"] for record in broker.records()))


@pytest.mark.parametrize(("send_ids", "person"), [(False, {}), (True, {"person": "1001"})])
def test_an_event_carries_only_the_listed_fields(start, daemon, broker, send_ids, person):
    daemon.happen("refused")  # from before MQTT was set up
    start(send_ids=send_ids)
    daemon.happen("granted", person="1001", name="Ada Byron", score=7.5, text="Ada Byron came in")
    wait_for(lambda: broker.records("attempt") == [{"event_type": "granted", **person}])
    time = daemon.events[1].time.isoformat()
    assert broker.records() == [{"cursor": 2, "time": time, "kind": "granted", "late": False, **person}]
    assert "Ada" not in str(broker.heard)


def test_health_and_availability_follow_the_sensor_the_daemon_and_the_service(start, daemon, broker):
    process = start(health_s=3600)
    wait_for(lambda: broker.records("health"))
    daemon.sensor = "missing"
    daemon.happen("sensor", reason="missing")
    wait_for(lambda: [health["sensor"] for health in broker.records("health")] == ["ok", "missing"])
    daemon.close()
    wait_for(lambda: broker.payloads("availability") == ["online", "offline"])
    daemon.start()
    wait_for(lambda: broker.payloads("availability")[-1] == "online")
    process.kill()
    wait_for(lambda: broker.payloads("availability") == ["online", "offline"] * 2)


def test_events_missed_in_an_outage_arrive_in_order_with_their_own_time(start, daemon, broker):
    process = start()
    daemon.happen("door", reason="opened")
    wait_for(lambda: broker.payloads("state/open") == ["ON"])
    broker.stop()
    for minutes in range(40, 0, -1):
        daemon.happen("granted", datetime.now(UTC) - timedelta(minutes=minutes))
    daemon.happen("granted")
    daemon.happen("door", reason="closed")
    wait_for(lambda: "refused" in process.output())
    broker.start()
    wait_for(lambda: broker.payloads("state/open")[-1] == "OFF")
    assert cursors(broker) == list(range(1, 44))
    arrived = {record["cursor"]: record for record in broker.records()}
    assert all(datetime.fromisoformat(arrived[event.cursor]["time"]) == event.time for event in daemon.events)
    assert all(arrived[cursor]["late"] for cursor in range(2, 42))
    assert not broker.payloads("attempt")  # or Home Assistant would act on old verdicts


def test_a_restart_resumes_at_the_bookmark(start, daemon, broker):
    process = start()
    for _ in range(3):
        daemon.happen("refused")
    wait_for(lambda: cursors(broker) == [1, 2, 3])
    process.kill()
    process.wait()
    daemon.happen("refused")
    start()
    wait_for(lambda: cursors(broker) == [1, 2, 3, 4])
    assert len(broker.records()) <= 5


@pytest.mark.parametrize(
    ("stored", "first"),
    [('{"cursor": 1, "states": {"open": true}, "version": 1}', 2), ("", 1), ('{"cursor": 99, "version": 1}', 3)],
    ids=["version 1", "damaged", "of another gallery"],
)
def test_a_stored_bookmark(start, daemon, broker, stored, first):
    (daemon.paths.state / "mqtt-bookmark.json").write_text(stored)
    daemon.happen("refused")
    daemon.happen("refused")
    start()
    daemon.happen("refused")
    wait_for(lambda: cursors(broker) == list(range(first, 4)))


def test_home_assistant_finds_what_is_fitted_and_nothing_can_be_commanded(start, daemon, broker):
    start()
    for leaf in ("set", "state/unlocked", "state/unlocked/set"):
        broker.listener.publish(f"kiosk/front/{leaf}", "UNLOCK")
    daemon.happen("door", reason="tamper")
    daemon.happen("refused")
    wait_for(lambda: broker.payloads("attempt") and broker.payloads("health"))
    found = {topic: json.loads(payload) for topic, payload, _ in broker.heard if topic.startswith("homeassistant/")}
    assert list(found) == [
        f"homeassistant/{component}/kiosk_front/{entity}/config"
        for component, entity in [("event", "attempt"), ("sensor", "sensor"), ("binary_sensor", "tamper")]
    ]
    published = {topic for topic, _, _ in broker.heard}
    for entity in found.values():
        assert {entity["state_topic"], entity["availability_topic"]} <= published
        assert "command_topic" not in entity
    assert "SUBSCRIBE from kiosk-front" not in broker.log and "PUBLISH to kiosk-front" not in broker.log
    assert {request["op"] for request in daemon.requests} == {"Hello", "GetStatus", "Follow"}


@pytest.mark.parametrize(
    ("fault", "fix"),
    [("password", "check username and password"), ("authority", "check ca_file"), ("name", "check ca_file and host")],
)
def test_a_wrong_password_or_certificate_is_named_and_nothing_is_sent(start, broker, fault, fix):
    changes = {
        "password": {"password": "barley"},
        "authority": {"ca_file": str(certificate(broker.folder, "other"))},
        "name": {"host": "127.0.0.1"},
    }
    process = start(online=False, **changes[fault])
    wait_for(lambda: fix in process.output())
    assert process.poll() is None and not broker.heard
    assert "barley" not in process.output() and "sesame" not in process.output()
