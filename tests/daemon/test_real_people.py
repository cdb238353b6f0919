"""Real sensor output, through a running daemon and the commands."""

import json

import pytest

from kiosk.cli.main import main
from tests.appliance import Appliance

PROBES = (25, 27, 28, 29)


@pytest.fixture(scope="module")
def frames(shared):
    """By person, then by frame number."""
    folders = sorted(path for path in (shared / "real/kinect2-people").iterdir() if path.is_dir())
    return {folder.name: {int(path.stem): path for path in folder.glob("*.png")} for folder in folders}


@pytest.fixture(scope="module")
def kiosk(frames, tmp_path_factory):
    """Runs a command in this process, which saves starting Python some 200 times."""
    with Appliance(tmp_path_factory.mktemp("real"), source="none") as appliance, pytest.MonkeyPatch.context() as patch:
        for name in ("KIOSK_STATE", "KIOSK_ADMIN", "KIOSK_PASSPHRASE"):
            patch.setenv(name, appliance.env[name])
        for person, own in frames.items():
            assert main(["enroll", person, "--name", person, "--consent", "written", "--from", str(own[26])]) == 0
        yield lambda *arguments: main([*map(str, arguments)])


def test_most_of_their_own_frames_are_accepted(kiosk, frames):
    statuses = [kiosk("verify", person, "--from", own[number]) for person, own in frames.items() for number in PROBES]
    assert len(statuses) == 24 and set(statuses) <= {0, 1}
    assert statuses.count(0) > 12


def test_every_frame_offered_under_another_id_is_refused(kiosk, frames):
    statuses = [
        kiosk("verify", claimed, "--from", own[number])
        for person, own in frames.items()
        for claimed in frames.keys() - {person}
        for number in PROBES
    ]
    assert statuses == [1] * 120


def test_a_search_never_names_the_wrong_person(kiosk, frames, capsys):
    for person, own in frames.items():
        capsys.readouterr()
        kiosk("identify", "--from", own[27], "--json")
        assert json.loads(capsys.readouterr().out)["person"] in (person, None)


def test_scenes_without_a_face_say_so(kiosk, frames, shared, capsys):
    scenes = [path for path in (shared / "real/no-face").iterdir() if path.suffix != ".json"]
    assert len(scenes) >= 4
    for scene in scenes:
        capsys.readouterr()
        assert kiosk("verify", next(iter(frames)), "--from", scene) == 1, scene
        assert capsys.readouterr().out == "refused: no face\n", scene
