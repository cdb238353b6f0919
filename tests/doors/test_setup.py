"""Settings files, udev rules and units, as a technician meets them."""

import re
import sys
from pathlib import Path

import pytest

import kiosk.doors
from kiosk.cli.main import main
from kiosk.doors import settings
from kiosk.errors import KioskError
from tests.doors.services import configure

ROOT = Path(__file__).parents[2]
SCHEMAS = {
    "cards": settings.CardSettings,
    "relay": settings.RelaySettings,
    "osdp": settings.OsdpSettings,
    "mqtt": settings.MqttSettings,
}
RELAY = {"lock_line": 17, "lock_active_low": False}


def failure(capsys, *arguments):
    assert main(["door", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    return line


@pytest.mark.parametrize("name", SCHEMAS)
def test_each_is_off_until_configured(state, capsys, name):
    assert f"{name}.toml: not found, so {name} is off" in failure(capsys, name)
    unit = (ROOT / "systemd" / f"kiosk-door-{name}.service").read_text()
    assert f"ConditionPathExists=/etc/kiosk/{name}.toml" in unit


@pytest.mark.parametrize(
    ("name", "group"), [("cards", "cards"), ("relay", "door"), ("osdp", "door"), ("mqtt", "events")]
)
def test_each_unit_reaches_one_socket_and_only_mqtt_the_network(name, group):
    unit = (ROOT / "systemd" / f"kiosk-door-{name}.service").read_text().splitlines()
    assert [line for line in unit if "Group" in line and "Protect" not in line] == [
        f"SupplementaryGroups=kiosk-{group}"
    ]
    assert "DynamicUser=yes" in unit
    assert ("PrivateNetwork=yes" in unit) == (name != "mqtt")


@pytest.mark.parametrize("name", SCHEMAS)
def test_each_example_loads_and_shows_every_setting(state, capsys, name):
    assert main(["door", name, "--example"]) == 0
    example = capsys.readouterr().out
    edited = example.replace('password = ""', 'password = "sesame"').replace("# lock_active_low", "lock_active_low")
    configure(state, name, {}).write_text(edited)
    assert isinstance(settings.load(name, SCHEMAS[name]), SCHEMAS[name])
    assert all(f"{key} = " in example for key in SCHEMAS[name].__struct_fields__)


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("cards", {}, "name a device"),
        ("cards", {"readers": ["a"], "keypads": ["./a"]}, "named twice"),
        ("relay", {"lock_line": 17}, "lock_active_low"),
        ("relay", RELAY | {"pulse": 3}, "did you mean pulse_s"),
        ("relay", RELAY | {"pulse_s": 5000}, "pulse_s: must be a number from 0.1 to 60"),
        ("relay", RELAY | {"tamper_line": 17}, "the same line"),
        ("osdp", {"port": "a", "key": "303132333435363738393a3b3c3d3e3f"}, "OSDP's default"),
        ("osdp", {"port": "a", "key": "secret"}, "32 hex digits"),
        ("osdp", {"port": "a", "facility": 256}, "too large for wiegand26"),
        ("mqtt", {"host": "broker.invalid"}, "a username and a password"),
        ("mqtt", {"host": "broker.invalid", "username": "a", "password": "b", "tls": False}, "needs tls"),
        ("mqtt", {"host": "mqtts://localhost"}, "bare name"),
        ("mqtt", {"host": "localhost", "name": "a/#"}, "only letters"),
    ],
)
def test_a_mistake_is_named_with_its_file(state, name, values, message):
    configure(state, name, values)
    with pytest.raises(KioskError, match=f"{name}.toml: .*{message}"):
        settings.load(name, SCHEMAS[name])


def test_the_relays_example_drives_no_lock_until_its_polarity_is_chosen(state, capsys, chip):
    main(["door", "relay", "--example"])
    configure(state, "relay", {}).write_text(capsys.readouterr().out)
    assert "lock_active_low" in failure(capsys, "relay", "--lock") and not chip.driven


def test_osdp_does_not_run_without_a_key(state, capsys):
    configure(state, "osdp", {"port": "a"})
    assert "the secure channel needs one" in failure(capsys, "osdp")


def test_a_secret_that_everyone_can_read_is_refused(state, capsys):
    configure(state, "osdp", {"port": "a", "key": "12" * 16}).chmod(0o644)
    assert "chmod 600" in failure(capsys, "osdp")


def test_a_missing_extra_is_named(state, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "gpiod", None)
    for module in ("relay", "lines"):
        monkeypatch.delitem(sys.modules, f"kiosk.doors.{module}", raising=False)
        monkeypatch.delattr(kiosk.doors, module, raising=False)
    assert 'gpiod is not installed; run `pip install ".[relay]"`' in failure(capsys, "relay")


def test_rules_cover_the_configured_devices_only(state, capsys):
    configure(state, "cards", {"readers": ["/dev/input/by-id/usb-Reader-event-kbd"]})
    configure(state, "relay", RELAY)
    assert main(["door", "rules"]) == 0
    rules = capsys.readouterr().out
    assert 'SYMLINK=="input/by-id/usb-Reader-event-kbd", GROUP="kiosk-cards"' in rules
    assert 'ENV{DEVNAME}=="/dev/gpiochip0", GROUP="kiosk-door"' in rules
    assert len(rules.splitlines()) == 4


@pytest.mark.parametrize("path", ['/dev/a", MODE="0666', "/dev/input/*"])
def test_a_device_path_cannot_widen_a_rule(state, capsys, path):
    configure(state, "cards", {"readers": [path]})
    assert "not the plain path of a device" in failure(capsys, "rules")


def test_the_guide_has_a_working_config_for_each(state):
    configs = dict(
        re.findall(r"```toml\n# /etc/kiosk/(\w+).toml\n(.*?)```", (ROOT / "docs/doors.md").read_text(), re.S)
    )
    for name, schema in SCHEMAS.items():
        configure(state, name, {}).write_text(configs[name])
        assert isinstance(settings.load(name, schema), schema)
