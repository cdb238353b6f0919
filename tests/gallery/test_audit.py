import csv
import io
from datetime import timedelta

import pytest

from kiosk.cli.records import write_csv
from kiosk.gallery import keys
from kiosk.gallery.chain import BLOCK
from tests.gallery.site import OWNER, enrol


def fill(site, count):
    with site.gallery.transaction():
        for number in range(count):
            site.wait(minutes=-500 if number == 300 else 1)  # the clock is put back once
            kind, admin = ("rare", "eve") if number % 401 == 0 else ("granted", None)
            site.gallery.audit.append(kind, person="ada" if number % 7 == 0 else None, admin=admin)


@pytest.mark.parametrize(
    ("statement", "problem"),
    [
        ("UPDATE audit SET body = substr(body, 2) WHERE entry = 5", "entry 5 is damaged"),
        ("UPDATE audit SET body = (SELECT body FROM audit WHERE entry = 6) WHERE entry = 5", "entry 5 is damaged"),
        ("DELETE FROM audit WHERE entry = 5", "entry 5 is missing"),
        ("DELETE FROM audit WHERE entry < 4", "entries 1 to 3 are missing"),
        ("DELETE FROM audit WHERE entry > 8", "entries 9 to 11 are missing"),
        ("DELETE FROM records WHERE kind = 'head'", "may have been cut off"),
    ],
)
def test_a_changed_trail_fails_verification(site, gallery, statement, problem):
    fill(site, 10)
    assert (gallery.audit.verify().entries, gallery.audit.verify().problems) == (11, [])
    site.sql(statement)
    for _ in range(2):  # and later entries do not cover it up
        (found,) = gallery.audit.verify().problems
        assert problem in found
        assert gallery.audit.append("door").cursor == gallery.audit.find(limit=1)[0].cursor


def test_an_entry_from_another_history_breaks_the_chain(site, gallery):
    with pytest.raises(KeyError), gallery.transaction():
        gallery.audit.append("never-happened")
        (body,) = gallery.vault.db.execute("SELECT body FROM audit WHERE entry = 2").fetchone()
        raise KeyError
    fill(site, 3)
    site.sql("UPDATE audit SET body = ? WHERE entry = 2", body)
    assert gallery.audit.verify().problems == ["entry 3 does not follow from entry 2"]


def test_the_trail_is_bounded(site, gallery):
    enrol(gallery, "ada")
    gallery.audit.chain.max_entries = 300
    fill(site, 1500)
    result = gallery.audit.verify()
    assert 300 <= result.entries < 300 + 2 * BLOCK and result.problems == []
    assert len(gallery.audit.after(0, 10_000)) == len(gallery.audit.find(limit=None)) == result.entries
    assert site.sql("SELECT count(*) FROM mentions WHERE entry NOT IN (SELECT entry FROM audit)") == [(0,)]


def test_filters_and_pages_agree_with_a_plain_scan(site, gallery):
    enrol(gallery, "ada")
    start = site.wall
    fill(site, 700)
    keys.rotate(gallery, by=OWNER)
    fill(site, 500)
    everything = gallery.audit.after(0, 10_000)[::-1]
    since, until = start + timedelta(minutes=50), start + timedelta(minutes=120)
    cases = [
        ({}, lambda event: True),
        ({"kinds": ["Rare", "keys"]}, lambda event: event.kind in ("rare", "keys")),
        ({"admin": "EVE"}, lambda event: event.admin == "eve"),
        ({"person": "ADA", "kinds": ["granted"]}, lambda event: event.person == "ada" and event.kind == "granted"),
        ({"since": since, "until": until}, lambda event: since <= event.time < until),
    ]
    for filters, wanted in cases:
        found = []
        while page := gallery.audit.find(found[-1].cursor if found else None, 97, **filters):
            found += page
        assert found == list(filter(wanted, everything)) != []
    assert gallery.audit.find(person="nobody") == []


def test_a_grant_and_a_refusal_look_alike_on_disk(site, gallery):
    gallery.audit.append("granted", "match", "Let in", score=9.0)
    gallery.audit.append("refused", "unknown_id", "Nobody has the ID that was typed")
    (first,), (second,) = site.sql("SELECT length(body) FROM audit WHERE entry > 1")
    assert first == second


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "＝1", 'a;"=1+1', "a; =1+1"])
def test_a_formula_in_a_name_stays_text(gallery, name):
    enrol(gallery, "ada", name=name)
    file = io.StringIO()
    write_csv(file, ["name", "score"], [gallery.audit.append("refused", person="ada", score=-1.5)])
    _, (cell, score) = csv.reader(io.StringIO(file.getvalue()))
    assert (cell.replace("'", ""), score) == (name, "-1.5")
    assert not any(part.lstrip(' "')[0] in "=+-@＝" for part in cell.split(";"))
