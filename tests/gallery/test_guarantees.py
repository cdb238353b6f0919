import re
from pathlib import Path

from kiosk.gallery.gallery import Gallery
from tests.appliance import Appliance

ROOT = Path(__file__).parents[2]


def test_each_guarantee_names_tests_that_exist():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "tests").rglob("test_*.py"))
    tests = set(re.findall(r"def (test_\w+)", source))
    page = (ROOT / "docs/security.md").read_text(encoding="utf-8")
    guarantees = re.findall(r"^(\d+)\. (.*(?:\n +.*)*)", page, re.MULTILINE)
    assert [int(number) for number, _ in guarantees] == list(range(1, len(guarantees) + 1)) != []
    for number, text in guarantees:
        named = set(re.findall(r"`(test_\w+)`", text))
        assert named and named <= tests, (number, named - tests)


def test_an_attempt_leaves_no_probe_in_the_gallery(tmp_path):
    with Appliance(tmp_path) as appliance, Gallery.open(appliance.paths) as gallery:

        def long_records():
            """A template or a surface would be one."""
            with gallery.vault.reading():
                bodies = gallery.vault.db.execute("SELECT body FROM records UNION ALL SELECT body FROM audit")
                return {body for (body,) in bodies if len(body) > 512}

        appliance.enrol("1", "ada")
        before = long_records()
        appliance.place("ada")
        outcomes = [appliance.attempt(id).outcome for id in ("1", "nobody")]
        assert (outcomes, long_records()) == (["granted", "refused"], before)
        assert len(before) >= 2
