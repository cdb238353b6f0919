"""Changes to a kiosk in service: a new model, new settings, another sensor."""

import asyncio
import threading
from unittest.mock import patch

import pytest

from kiosk.config.schema import Config
from kiosk.daemon import systemd
from kiosk.daemon.core import Kiosk
from kiosk.daemon.frames import pack_capture
from kiosk.daemon.protocol.admin import GetHealth, ListEvents, ListSettings, SetNotice, SetSetting
from kiosk.daemon.protocol.people import TryCapture
from kiosk.daemon.search import Search
from kiosk.errors import KioskError
from kiosk.face.surface import Surface
from kiosk.gallery.gallery import Gallery
from kiosk.matching.recognizer import Recognizer
from kiosk.simulation import stage
from tests.appliance import Appliance, wait_for
from tests.daemon.other_model import other_model
from tests.daemon.rig import Rig, refused
from tests.daemon.standins import ADA, BEN, Face


def test_a_new_model_derives_its_own_templates_and_nobody_enrols_again(tmp_path):
    with Appliance(tmp_path, source="none") as appliance, Gallery.open(appliance.paths) as gallery:
        for who in ("ada", "ben"):
            appliance.enrol(who, who)
        old_model = appliance.admin().call(GetHealth()).model
        [old_template] = gallery.looks.templates("ada", old_model)
        appliance.stop()
        appliance.env["KIOSK_MODELS"] = str(other_model(tmp_path / "models"))
        appliance.start()

        owner, probe = appliance.admin(), pack_capture(stage.capture("ada", seed=2))
        assert [owner.call(TryCapture(probe, claim)).accepted for claim in ("ada", "ben", None)] == [True, False, True]
        new_model = owner.call(GetHealth()).model
        assert new_model != old_model and gallery.looks.stale(new_model) == []
        [new_template] = gallery.looks.templates("ada", new_model)
        assert len(new_template) < len(old_template)


def test_while_a_new_model_is_at_work_an_id_is_served_and_a_search_says_why_not(rig, monkeypatch):
    monkeypatch.setattr(Surface, "from_bytes", lambda stored: Face(int(stored)))
    rig.set("access.mode", "face")
    rig.set("access.attempt_s", 1)
    rig.recognizer.model_id = "another"
    with patch.object(Search, "_rederive", lambda _: asyncio.Future()):
        rig.restart()
        assert rig.attempt(ADA).outcome == "fault"
        assert "the search is not ready" in rig.call(GetHealth()).warnings[0]
        rig.set("access.attempt_s", 60)
        assert [rig.attempt(face, "1").outcome for face in (ADA, BEN)] == ["granted", "refused"]
    rig.restart()
    assert rig.attempt(ADA).name == "Ada Lovelace"


@pytest.mark.parametrize("matcher", ["dct", "lgt"])
def test_a_paper_matcher_cannot_run_a_kiosk(matcher):
    with pytest.raises(KioskError, match="cannot open a door"):
        Kiosk(paths=None, file=Config(), feed=None, recognizer=Recognizer(matcher))


def test_an_owners_settings_are_checked_logged_and_kept(rig):
    with refused("invalid", "from 0 to 6"):
        rig.set("access.extra_strictness", -1)
    rig.call(SetSetting("screen.language", "es", check_only=True))
    rig.set("access.extra_strictness", 1.5)
    rig.call(SetNotice("We measure your face."))
    rig.restart()
    assert [(each.key, each.value) for each in rig.call(ListSettings()) if each.origin == "admin"] == [
        ("access.extra_strictness", "1.5")
    ]
    assert (rig.call(GetHealth()).scores.threshold, rig.display.notice.text) == (5.5, "We measure your face.")
    assert {"setting", "notice", "enrolled"} <= {event.kind for event in rig.call(ListEvents(kinds=["admin"]))}


def test_a_reload_switches_the_sensor(rig):
    rig.configure("[sensor]\nsource = 'realsense:42'\nrotation_deg = 90")
    assert rig.sensor.opened == ("realsense:42", 90)
    assert rig.attempt(ADA, "1").outcome == "granted"


def test_a_hung_thread_stops_the_watchdogs_beat(tmp_path, monkeypatch):
    beats, hung, freed = [], threading.Event(), threading.Event()
    monkeypatch.setenv("WATCHDOG_USEC", "40000")
    monkeypatch.setattr(systemd, "notify", beats.append)
    with Rig(tmp_path) as rig:
        rig.recognizer.look = lambda *_: hung.set() or freed.wait()
        rig.begin("1")
        try:
            wait_for(hung.is_set)
            before = beats.count("WATCHDOG=1")
            assert not freed.wait(0.3) and beats.count("WATCHDOG=1") <= before + 1
        finally:
            freed.set()
        wait_for(lambda: beats.count("WATCHDOG=1") > before + 2)
