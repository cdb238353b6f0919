from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kiosk.access.lockout import Lockout
from kiosk.gallery.errors import Invalid
from kiosk.gallery.fields import clean_text, searchable
from kiosk.gallery.records import Consent, Group
from kiosk.gallery.report import report_lines
from tests.gallery.site import MODEL, OWNER, enrol, ids, look


def test_no_enrolment_without_recorded_consent(site, gallery):
    first = gallery.notices.current()
    for version, method, admin in [("made-up", "written", OWNER), (first.version, "", OWNER), (first.version, "x", "")]:
        with pytest.raises(Invalid, match="consent"):
            gallery.people.enrol("ada", Consent(version, site.wall, method, admin), [look("ada")], name="Ada")
    assert ids(gallery) == []
    assert enrol(gallery, "ada").consent == Consent(first.version, site.wall, "written", OWNER)
    second = gallery.notices.set("New words.", by=OWNER)
    assert enrol(gallery, "ada", [look(2)], "add_look").consent.notice_version == second.version != first.version
    assert {notice["text"] for notice in gallery.report("ada", by=OWNER)["notices"]} == {first.text, "New words."}


def test_erasure_destroys_the_key_and_unlinks_the_history(site, gallery):
    for id in ("ada", "bob"):
        enrol(gallery, id, card=f"{id}1")
        gallery.audit.append("granted", person=id)
        Lockout(gallery).fail(id)
    uid = site.uid("ada")
    bodies = [body for (body,) in site.sql("SELECT body FROM records WHERE name = ?", uid)]
    links = site.sql("SELECT * FROM mentions WHERE person = ?", uid)
    gallery.people.erase("Ada", by=OWNER)
    assert (len(bodies), len(links)) == (5, 2)
    assert not any(body[:28] in site.on_disk() for body in bodies)
    assert site.sql("SELECT * FROM mentions WHERE person = ?", uid) == []
    assert gallery.people.get("ada") is gallery.people.by_card("ada1") is None
    assert Lockout(gallery).standing("ada").failures == 0
    assert [event.person for event in gallery.audit.find(kinds=["granted"])] == ["bob", None]
    assert gallery.audit.verify().problems == []
    enrol(gallery, "ada")
    for entry, _ in links:  # not even the old links tie the entries to a new holder of the ID
        site.sql("INSERT INTO mentions VALUES (?, ?)", entry, site.uid("ada"))
    assert [event.kind for event in gallery.audit.find(person="ada")] == ["enrolled"]


def test_an_erasure_during_a_backup_is_scrubbed_afterwards(site, gallery):
    enrol(gallery, "ada")
    body = site.body("key", site.uid("ada"))
    with site.open() as reader, reader.vault.reading():
        gallery.people.erase("ada", by=OWNER)
    assert len(gallery.people) == 0
    assert body not in site.on_disk()


def test_people_expire_by_date_or_disuse(site, gallery):
    enrol(gallery, "visitor", expires=site.wall.date() + timedelta(10))
    enrol(gallery, "absent")
    enrol(gallery, "regular")
    assert site.run_for(17) == []
    assert site.run_for(1) == ["visitor"]
    gallery.people.seen("regular")
    assert site.run_for(347) == []
    assert site.run_for(1) == ["absent"]
    assert site.run_for(18) == ["regular"]


@pytest.mark.parametrize("years", [-57, 2, 30])
def test_a_wrong_clock_does_not_wipe_the_gallery(site, gallery, years):
    enrol(gallery, "ada")
    enrol(gallery, "bob", expires=date(2027, 12, 31))
    jump = timedelta(365 * years)
    for _ in range(3):
        site.wall += jump
        assert site.restart().people.expire(365) == site.run_for(30) == []
        site.gallery.people.seen("ada")
        site.wall -= jump
        assert site.restart().people.expire(365) == site.run_for(1) == []


def test_renewing_someone_in_their_grace_week_keeps_them(site, gallery):
    enrol(gallery, "ada", expires=date(2020, 1, 1))
    assert site.run_for(6) == []
    gallery.people.update("ada", by=OWNER, expires=None)
    assert site.run_for(30) == []


def test_card_and_pin_without_a_face(gallery):
    with pytest.raises(Invalid, match="both a card and a PIN"):
        enrol(gallery, "ada", [], card="42")
    assert enrol(gallery, "ada", [], card="00042", pin="0123").looks == 0
    enrol(gallery, "bob")
    assert gallery.people.by_card("42").id == "ada"
    tries = [("ada", "0123"), ("ada", "123"), ("ada", ""), ("bob", ""), ("bob", "0123"), ("nobody", "0123")]
    assert [gallery.people.check_pin(*each) for each in tries] == [True] + [False] * 5


def test_a_face_that_is_withdrawn_leaves_the_disk(site, gallery):
    enrol(gallery, "ada")
    body = site.body("surfaces", site.uid("ada"))
    enrol(gallery, "ada", [], "replace", card="42", pin="1234")
    assert gallery.looks.surfaces("ada") == [] and body[:28] not in site.on_disk()


def test_looks_are_added_up_to_a_limit_and_replaced(gallery):
    enrol(gallery, "ada")
    with pytest.raises(Invalid, match="already enrolled"):
        enrol(gallery, "ADA")
    for seed in range(4):
        enrol(gallery, "ada", [look(seed)], "add_look")
    with pytest.raises(Invalid, match="at most 5"):
        gallery.people.check_enrolment("ada", "add_look")
    enrol(gallery, "ada", [look("new")], "replace")
    assert gallery.looks.templates("ada", MODEL) == [look("new").template]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"name": " "}, "empty"),
        ({"name": "x" * 201}, "longer"),
        ({"card": "007"}, "belongs to bob"),
        ({"pin": "12"}, "4 to 12"),
        ({"groups": ["staf"]}, "no group 'staf'"),
    ],
)
def test_a_bad_change_changes_nothing(gallery, changes, cause):
    before = enrol(gallery, "ada")
    enrol(gallery, "bob", card="7")
    with pytest.raises(Invalid, match=cause):
        gallery.people.update("ada", by=OWNER, **{"suspended": True} | changes)
    assert gallery.people.get("ada") == before


def test_a_replaced_card_stops_working(site, gallery):
    enrol(gallery, "ada", card="1")
    gallery.people.update("ada", by=OWNER, card="2", name="Ada King", suspended=True)
    for people in (gallery.people, site.open().people):
        assert people.by_card("1") is None
        assert (people.by_card("2").name, people.by_card("2").suspended) == ("Ada King", True)


def test_search_ignores_case_accents_and_word_order(gallery):
    for id, name in enumerate(["Zoë Łukasz", "José Núñez", "Søren Strauß", "李雷", "Jose Abel"]):
        enrol(gallery, f"E{id}", name=name)
    found = {text: [each.id for each in gallery.people.search(text)[0]] for text in ("JOSÉ", "nunez jo", "e3", "雷")}
    assert found == {"JOSÉ": ["E4", "E1"], "nunez jo": ["E1"], "e3": ["E3"], "雷": ["E3"]}
    assert [gallery.people.search(text)[1] for text in ("lukasz", "soren strauss", "zz")] == [1, 1, 0]
    assert ([each.id for each in gallery.people.search("", 2, 1)[0]], gallery.people.search()[1]) == (["E1", "E2"], 5)


@given(st.text(min_size=1, max_size=40).filter(str.split))
def test_any_name_finds_itself(text):
    name = clean_text(text, "name")
    assert all(word in searchable(f"{name}\nid") for word in searchable(name).split())


def test_a_group_with_members_cannot_be_removed(gallery):
    gallery.groups.set(Group("Staff", "Mon 9:00-17:00"), by=OWNER)
    assert enrol(gallery, "ada", groups=["STAFF"]).groups == ["Staff"]
    with pytest.raises(Invalid, match="still has 1"):
        gallery.groups.remove("staff", by=OWNER)
    gallery.people.erase("ada", by=OWNER)
    gallery.groups.remove("staff", by=OWNER)
    assert gallery.groups.all() == []


def test_the_report_holds_their_data_and_nobody_elses(gallery):
    enrol(gallery, "ada", name="Ada Lovelace", card="4242", pin="987654")
    enrol(gallery, "bob", name="Bob Marsh")
    gallery.audit.append("granted", "match", "Let in", person="ada", score=7.25)
    text = "\n".join(report_lines(gallery.report("ada", by=OWNER)))
    assert all(words in text for words in ("Ada Lovelace", "4242", "written", "Let in, score 7.25", "3D shape"))
    assert "Bob" not in text and "987654" not in text
