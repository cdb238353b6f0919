import pytest

from kiosk.access.lockout import Lockout
from kiosk.gallery import failures
from kiosk.gallery.errors import Invalid, SignInRefused
from tests.gallery.site import OWNER, PASSPHRASE, enrol

CLAIMS = [{"person": "ada"}, {"card": "42"}, {"person": "nobody"}, {"card": "666"}, {}]


@pytest.mark.parametrize("claim", CLAIMS)
def test_failures_bring_waits_and_then_disable(site, gallery, claim):
    enrol(gallery, "ada", card="42")
    lockout = Lockout(gallery)
    assert [lockout.fail(**claim).wait_s for _ in range(5)] == [0, 0, 0, 0, 30]
    site.wait(seconds=29.5)
    assert lockout.standing(**claim).wait_s == 1
    site.wait(seconds=0.5)
    assert lockout.standing(**claim).wait_s == 0
    later = [lockout.fail(**claim) for _ in range(45)]
    assert {standing.wait_s for standing in later} == {30}
    assert [standing.disabled for standing in later] == [False] * 44 + [True]
    assert Lockout(site.restart()).standing(**claim) == (50, 30)


def test_neither_a_restart_nor_the_wall_clock_ends_a_wait(site, gallery):
    for _ in range(5):
        Lockout(gallery).fail("ada")
    site.wall = site.wall.replace(year=2030)
    assert Lockout(gallery).standing("ada").wait_s == Lockout(site.restart()).standing("ada").wait_s == 30


def test_every_spelling_and_the_card_share_one_count(gallery):
    enrol(gallery, "ada", card="42")
    lockout = Lockout(gallery)
    for claim in ({"person": "ADA"}, {"person": " ada "}, {"person": "ａｄａ"}, {"card": "0042"}):
        lockout.fail(**claim)
    assert (lockout.standing("ada").failures, lockout.standing().failures) == (4, 0)
    lockout.succeed(card="42")
    assert lockout.standing("ada").failures == 0


def test_only_an_admin_restores_a_disabled_face(site, gallery):
    enrol(gallery, "ada")
    with gallery.transaction():
        for _ in range(50):
            Lockout(gallery).fail("ada")
    site.wait(days=100)
    assert gallery.people.get("ada").face_disabled
    Lockout(gallery).restore("ada", by=OWNER)
    assert not gallery.people.get("ada").face_disabled
    assert gallery.audit.find(limit=1)[0].kind == "unlocked"


def test_made_up_ids_are_bounded_and_push_out_nobody(site, gallery, monkeypatch):
    monkeypatch.setattr(failures, "MAX_STRANGERS", 10)
    enrol(gallery, "ada")
    for id in ["ada", *map(str, range(30))]:
        Lockout(gallery).fail(id)
    assert site.sql("SELECT count(*) FROM records WHERE kind = 'stranger'") == [(10,)]
    assert Lockout(gallery).standing("ada").failures == 1


def test_a_damaged_count_disables(site, gallery):
    enrol(gallery, "ada")
    Lockout(gallery).fail("ada")
    site.flip_bit("failures", gallery.vault.blind("person ada"))
    assert Lockout(gallery).standing("ada").disabled


@pytest.mark.parametrize("name", [OWNER, "nobody"])
def test_sign_in_is_limited_alike_for_any_name(site, gallery, name):
    for _ in range(5):
        with pytest.raises(SignInRefused, match="wrong admin name or passphrase"):
            gallery.admins.sign_in(name, "a wrong guess")
    with pytest.raises(SignInRefused, match="try again in 30 s"):
        site.restart().admins.sign_in(name, PASSPHRASE)
    site.wait(seconds=30)
    assert site.gallery.admins.sign_in(OWNER.upper(), PASSPHRASE).name == OWNER
    assert {event.admin for event in site.gallery.audit.find(kinds=["sign_in"])} <= {OWNER, None}


def test_accounts_change_but_an_owner_remains(gallery):
    admins = gallery.admins
    with pytest.raises(Invalid, match="8 to"):
        admins.add("eve", "auditor", "short", by=OWNER)
    admins.add("eve", "auditor", "first passphrase", by=OWNER)
    for leave in (lambda: admins.remove(OWNER, by=OWNER), lambda: admins.update(OWNER, "auditor", by=OWNER)):
        with pytest.raises(Invalid, match="only owner"):
            leave()
    admins.update("eve", "owner", "second passphrase", by=OWNER)
    admins.remove(OWNER, by="eve")
    assert admins.all() == [admins.sign_in("eve", "second passphrase")]
    with pytest.raises(SignInRefused):
        admins.sign_in("eve", "first passphrase")
