import json
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest

from kiosk.capture.native import write_frame
from kiosk.cli.main import main
from kiosk.config.paths import Paths
from kiosk.doctor import recognition, support
from kiosk.gallery.gallery import Gallery
from kiosk.graphs import SHIPPED
from kiosk.simulation import stage
from tests.appliance import ADMIN, PASSPHRASE, Appliance


@pytest.fixture
def doctor(capsys, monkeypatch):
    monkeypatch.setattr(recognition, "frame_time_ms", lambda recognizer: 5.0)  # this machine may be loaded

    def run(*options):
        status = main(["doctor", "--json", *map(str, options)])
        findings = {each["check"]: each for each in map(json.loads, capsys.readouterr().out.splitlines())}
        failures = {name for name, each in findings.items() if each["level"] == "failed"}
        assert status == bool(failures)
        assert all(each["fix"] for each in findings.values() if each["level"] in ("failed", "warning"))
        return findings, failures

    return run


@pytest.fixture
def state(tmp_path, monkeypatch):
    folder = tmp_path / "state"
    monkeypatch.setenv("KIOSK_STATE", str(folder))
    Gallery.create(Paths.under(folder), ADMIN, PASSPHRASE)
    (folder / "kiosk.toml").write_text('[sensor]\nsource = "none"')
    return folder


def test_a_running_kiosk_passes_and_its_bundle_names_nobody(tmp_path, doctor, monkeypatch):
    with Appliance(tmp_path / "Marguerite Oyelaran", config='[screen]\nsite_name = "Oyelaran Clinic"') as appliance:
        appliance.enrol("778899", "ada", name="Ada Quillfeather", card="55443322")
        appliance.place("ada")
        monkeypatch.setenv("KIOSK_STATE", appliance.env["KIOSK_STATE"])
        assert doctor()[0]["noise"]["level"] == "skipped"
        monkeypatch.setenv("KIOSK_ADMIN", ADMIN)
        monkeypatch.setenv("KIOSK_PASSPHRASE", PASSPHRASE)
        # Where the stage's people stand, its noise is right at the limit; judge it for the D415's nearest range.
        findings, failures = doctor("--bundle", tmp_path / "support.zip", "--distance-mm", 450)
    assert not failures
    assert findings["noise"]["level"] == "ok" and "people: 1" in findings["gallery"]["detail"]
    with zipfile.ZipFile(tmp_path / "support.zip") as bundle:
        text = "".join(bundle.read(name).decode() for name in bundle.namelist())
    assert "onnxruntime" in text and "people: 1" in text
    assert not [each for each in ("Quillfeather", "778899", "55443322", "Oyelaran", PASSPHRASE) if each in text]


def test_with_nothing_set_up_it_says_what_to_do_and_makes_nothing(tmp_path, doctor, monkeypatch):
    monkeypatch.setenv("KIOSK_STATE", str(tmp_path / "state"))
    (tmp_path / "state").mkdir()
    (tmp_path / "state/kiosk.toml").write_text(f'[sensor]\nsource = "replay:{tmp_path}/gone"')
    findings, failures = doctor()
    assert failures == {"daemon", "sensor", "gallery"}
    assert "kiosk init" in findings["gallery"]["fix"]
    assert [path.name for path in (tmp_path / "state").iterdir()] == ["kiosk.toml"]


def test_with_the_daemon_stopped_it_opens_the_sensor_itself(state, doctor):
    stage.place(state / "stage", "ben")
    (state / "kiosk.toml").write_text(f'[sensor]\nsource = "simulated:{state}/stage"')
    findings, failures = doctor()
    assert failures == {"daemon"} and "on a face" in findings["noise"]["detail"]


def test_a_wrong_key_and_damaged_models_do_not_stop_the_other_checks(state, tmp_path, doctor, monkeypatch):
    (state / "master.key").write_bytes(bytes(32))
    models = shutil.copytree(SHIPPED, tmp_path / "models")
    next(models.glob("*.onnx")).write_bytes(b"")
    monkeypatch.setenv("KIOSK_MODELS", str(models))
    findings, failures = doctor()
    assert {"key", "models"} <= failures and "keys recover" in findings["key"]["fix"]
    assert findings["permissions"]["level"] == "ok"


def test_a_damaged_gallery_is_found(state, doctor):
    with closing(sqlite3.connect(state / "gallery.db")) as database, database:
        database.execute("UPDATE records SET body = randomblob(60) WHERE kind = 'admin'")
    findings, failures = doctor()
    assert "gallery" in failures and "restore" in findings["gallery"]["fix"]


def test_noise_is_measured_in_a_capture_for_another_distance(state, tmp_path, doctor):
    (folder := tmp_path / "burst").mkdir()
    for number, frame in enumerate(stage.capture("ada", 0).frames):
        write_frame(folder / f"{number}.png", frame)
    assert "not good enough" in doctor("--from", folder, "--distance-mm", 2500)[0]["noise"]["detail"]


@pytest.mark.parametrize(
    "options", [["--distance-mm", "0.5"], ["--distance-mm", "nan"], ["--bundle", "."], ["--from", "gone"]]
)
def test_a_bad_option_is_one_line(options, state, capsys):
    assert main(["doctor", *options]) == 2
    printed = capsys.readouterr()
    assert not printed.out and len(printed.err.splitlines()) == 1


@pytest.mark.parametrize(
    "line",
    [
        "kiosk[7]: sensor failed: Jo Bloggs.ply is cut short",
        "kiosk[7]: /home/jo/Jo Bloggs/1.png: no such file",
        "kiosk[7]: cannot read '/var/lib/kiosk/scans/Bloggs.ply'",
        "kiosk[7]: /Bloggs",
    ],
)
def test_names_of_files_stay_out_of_the_bundles_log(line):
    kept = "kiosk[7]: /etc/kiosk/kiosk.toml: mode: must be one of id+face\nat 480 Mbit/s in /var/lib/kiosk"
    scrubbed = support.scrub_journal(f"{line}\n{kept}")
    assert "Bloggs" not in scrubbed and scrubbed.endswith(kept)
