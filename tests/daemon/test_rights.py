"""Who may ask for what."""

import json
import socket

import pytest

from kiosk.config.paths import Socket
from kiosk.daemon.protocol import admin, people, wire
from kiosk.daemon.protocol.doors import Follow
from kiosk.daemon.protocol.public import GetStatus, Start
from kiosk.daemon.routes import ROUTES
from kiosk.gallery.gallery import Gallery
from tests.appliance import ADMIN, PASSPHRASE, PATIENCE_S, wait_for
from tests.daemon.rig import Rig, refused

EVERYWHERE = {"Hello", "GetStatus"}
OPEN = {
    Socket.PUBLIC: {"Watch", "Start", "AwaitVerdict", "EnterPin", "Cancel", "AnswerConsent"},
    Socket.CARDS: {"PresentCard", "Keypad"},
    Socket.DOOR: {"Grants", "Answer", "ReportDoor"},
    Socket.EVENTS: {"Follow"},
    Socket.ADMIN: {"SetUp", "SignIn", "SignOut"},
}


def passed(rig, kind, *first):
    """The requests that get as far as having their fields read. Each is sent with a field that none has."""
    requests = [{"op": "Hello"}, *first, *({"op": op, "no such field": 0} for op in ROUTES)]
    with socket.socket(socket.AF_UNIX) as link, wire.address(rig.paths.socket(kind)) as name:
        link.settimeout(PATIENCE_S)
        link.connect(name)
        replies = (json.loads(line) for line in link.makefile() if line.strip())
        answers = []
        for number, request in enumerate(requests, 1):
            link.sendall(json.dumps({"id": number, "request": request}).encode() + b"\n")
            answers.append((request["op"], next(replies).get("error", {}).get("code")))
    return {op for op, code in answers if code == "bad_request"}


@pytest.mark.parametrize("kind", Socket)
def test_without_signing_in_each_socket_serves_only_its_own_requests(rig, kind):
    sign_in = [{"op": "SignIn", "name": ADMIN, "passphrase": PASSPHRASE}] * (kind is not Socket.ADMIN)
    assert passed(rig, kind, *sign_in) == OPEN[kind] | EVERYWHERE


def test_each_role_has_its_own_rights(rig):
    rights = {}
    for role in ("owner", "enroller", "auditor"):
        rig.call(admin.AddAdmin(role, role, PASSPHRASE))
        rights[role] = passed(rig, Socket.ADMIN, {"op": "SignIn", "name": role, "passphrase": PASSPHRASE})
    owners_only = {"AddAdmin", "RemoveAdmin", "SetSetting", "SetNotice", "SetGroup", "Record", "ResetTightening"}
    changes = {"BeginEnrolment", "CommitEnrolment", "UpdatePerson", "ErasePerson", "Unlock", "ImportRoster"}
    history = {"ListEvents", "Follow", "ReportPerson"}
    assert rights["owner"] >= owners_only | changes | history
    assert rights["enroller"] >= changes and not rights["enroller"] & (owners_only | history)
    assert rights["auditor"] >= history and not rights["auditor"] & (owners_only | changes | {"TryCapture"})
    assert not rights["owner"] & {"Start", "Grants", "PresentCard", "AnswerConsent"}


def test_every_request_in_the_protocol_is_served(rig):
    declared = {request.__name__ for base in (wire.Call, wire.Stream) for request in base.__subclasses__()}
    rig.call(GetStatus())
    assert declared - set(ROUTES) == {"Stop"}


def test_an_admin_may_change_their_own_passphrase_and_nothing_more(rig):
    rig.call(admin.AddAdmin("eve", "enroller", PASSPHRASE))
    eve, elsewhere = rig.admin("eve"), rig.admin("eve")
    for request in (admin.UpdateAdmin("eve", role="owner"), admin.UpdateAdmin(ADMIN, passphrase="mine now, thanks")):
        with refused("forbidden"):
            eve.call(request)
    eve.call(admin.UpdateAdmin("Eve", passphrase="something newer"))
    assert eve.call(admin.KeepSession()).role == "enroller"
    with refused("sign_in"):
        elsewhere.call(admin.KeepSession())


@pytest.mark.parametrize("change", [admin.RemoveAdmin("eve"), admin.UpdateAdmin("eve", role="enroller")])
def test_a_removed_or_demoted_admin_loses_even_a_running_stream(rig, change):
    rig.call(admin.AddAdmin("eve", "owner", PASSPHRASE))
    events = rig.admin("eve").stream(Follow(0))
    next(events)
    rig.call(change)
    with refused("sign_in"):
        list(events)


def test_a_wrong_passphrase_ends_the_sign_in_before_it(rig):
    client = rig.admin()
    with refused("sign_in", "wrong"):
        client.call(admin.SignIn(ADMIN, "not the passphrase"))
    with refused("sign_in"):
        client.call(people.FindPeople())


def test_an_idle_admin_is_signed_out(rig):
    events = rig.admin().stream(Follow())
    rig.set("admin.idle_lock_s", 1)
    with refused("sign_in"):
        list(events)


def test_the_first_run_can_happen_only_once(tmp_path):
    with Rig(tmp_path, set_up=False) as rig:
        with refused("not_set_up", "kiosk init"):
            rig.call(Start("1"), Socket.PUBLIC)
        client = rig.client(Socket.ADMIN)
        client.call(admin.SetUp(ADMIN, PASSPHRASE, check_only=True))
        assert not Gallery.exists(rig.paths)
        assert client.call(admin.SetUp(ADMIN, PASSPHRASE))
        with refused("forbidden", "already"):
            client.call(admin.SetUp("mallory", PASSPHRASE))


def test_a_gallery_made_by_another_process_is_noticed(tmp_path):
    with Rig(tmp_path, set_up=False) as rig:
        Gallery.create(rig.paths, ADMIN, PASSPHRASE)
        wait_for(lambda: rig.display.set_up)
        assert rig.call(people.FindPeople()).total == 0
