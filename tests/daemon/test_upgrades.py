"""Changes to a kiosk in service: a new model, new settings, another sensor."""

import hashlib
import json
import shutil
import threading

import onnx
import pytest
from onnx import numpy_helper

from kiosk.config.schema import Config
from kiosk.daemon import systemd
from kiosk.daemon.core import Kiosk
from kiosk.daemon.frames import pack_capture
from kiosk.daemon.protocol.admin import GetHealth, ListEvents, ListSettings, SetNotice, SetSetting
from kiosk.daemon.protocol.people import TryCapture
from kiosk.errors import KioskError
from kiosk.gallery.gallery import Gallery
from kiosk.graphs import MANIFEST, SHIPPED
from kiosk.matching.default import GRAPH
from kiosk.matching.recognizer import Recognizer
from kiosk.simulation import stage
from tests.appliance import Appliance, wait_for
from tests.daemon.rig import Rig, refused


def another_model(folder):
    """The shipped one with its largest weights changed a little."""
    shutil.copytree(SHIPPED, folder)
    model = onnx.load(folder / GRAPH)
    weights = max(model.graph.initializer, key=lambda tensor: len(tensor.raw_data))
    values = numpy_helper.to_array(weights)
    weights.CopyFrom(numpy_helper.from_array((values * 0.98).astype(values.dtype), weights.name))
    onnx.save(model, folder / GRAPH)
    hashes = json.loads((folder / MANIFEST).read_text())
    hashes[GRAPH] = hashlib.sha256((folder / GRAPH).read_bytes()).hexdigest()
    (folder / MANIFEST).write_text(json.dumps(hashes))
    return folder


def test_a_new_model_derives_its_own_templates_and_nobody_enrols_again(tmp_path):
    with Appliance(tmp_path, source="none") as appliance, Gallery.open(appliance.paths) as gallery:
        for who in ("ada", "ben"):
            appliance.enrol(who, who)
        old_model = appliance.admin().call(GetHealth()).model
        old_templates = gallery.looks.templates("ada", old_model)
        appliance.stop()
        appliance.env["KIOSK_MODELS"] = str(another_model(tmp_path / "models"))
        appliance.start()

        owner, probe = appliance.admin(), pack_capture(stage.capture("ada", seed=2))
        assert [owner.call(TryCapture(probe, claim)).accepted for claim in ("ada", "ben", None)] == [True, False, True]
        new_model = owner.call(GetHealth()).model
        assert new_model != old_model and gallery.looks.stale(new_model) == []
        assert gallery.looks.templates("ada", new_model) not in ([], old_templates)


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
    assert rig.attempt(10, "1").outcome == "granted"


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
