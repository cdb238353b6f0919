import re
import tomllib
from contextlib import suppress
from importlib.resources import files

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kiosk.config import settings
from kiosk.config.schema import Config
from kiosk.errors import KioskError

TEMPLATE = (files("kiosk.config") / "kiosk.toml").read_text()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("config") / "kiosk.toml"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode(errors="replace"))
        return settings.read(path)

    return read


def test_the_shipped_file_shows_every_setting_at_its_default(read):
    assert read(TEMPLATE) == Config()
    assert tomllib.loads(re.sub(r"(?m)^#(?=\w)", "", TEMPLATE)) == msgspec.to_builtins(Config())


@pytest.mark.parametrize(
    "content",
    [
        '\ufeff[access]\r\nmode = "card+pin+face"\r\nattempt_s = 5\r\ntimezone = "Europe/Berlin"\r\n',
        '[Access]\nMode = "Card + PIN + Face"\nattempt-s = "5"\ntimezone = "europe/berlin"',
        "access = { mode = 'card+pin+face', attempt_s = 5.0, timezone = 'Europe/Berlin' }",
    ],
)
def test_a_file_as_people_type_it_means_the_same(read, content):
    access = read(content).access
    assert (access.mode, access.attempt_s, access.timezone) == ("card+pin+face", 5, "Europe/Berlin")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("[access]\nmdoe = 'face'", "access.mdoe: no such setting; did you mean access.mode?"),
        ("[acess]", "did you mean access?"),
        ("[screen]\nmode = 'face'", "did you mean access.mode?"),
        ("[access]\nmode = 'iris'", "access.mode: must be one of"),
        ("[access]\nextra_strictness = -1", "must be a number from 0 to 6"),
        ("[access]\nextra_strictness = nan", "must be a number from 0 to 6"),
        ("[access]\nmatcher = 'dct'", "access.matcher: no such setting"),
        ("[access]\nmode = 'face'\nMODE = 'face'", "given twice"),
        ("[access]\ntimezone = '../../etc/passwd'", "access.timezone: no zone"),
        ("[access]\ntimezone = 'Europe'", "access.timezone: no zone"),
        ("[sensor]\nsource = 'webcam'", "sensor.source 'webcam' is not known; use one of"),
        ("[sensor]\nrotation_deg = 45", "0, 90, 180, 270"),
        ("[access]\nmode = face", "line 2"),
        ("[access]\r\nmode = “face”", "left double quotation mark"),
        ("[access]\nmode =\u00a0'face'", "no-break space"),
        ("version = 2", "version: must be one of 1"),
        ("[screen]".encode("utf-16"), "save it as UTF-8"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("a = " + "9" * 5000, "kiosk.toml"),
        ("#" * 70_000, "larger than"),
    ],
    ids=range(20),
)
def test_a_mistake_is_named_with_its_fix(read, content, words):
    with pytest.raises(KioskError, match=re.escape(words)) as raised:
        read(content)
    assert "kiosk.toml: " in str(raised.value) and "\n" not in str(raised.value)


@given(
    st.sampled_from([*settings.KEYS, "access", "version"]),
    st.text(max_size=8).map(repr) | st.sampled_from(["inf", "[]", "{}", "true", "1e999", "2027-01-01", "'\\0'", "-0"]),
)
def test_any_value_is_taken_or_refused_in_words(read, key, value):
    with suppress(KioskError):
        assert isinstance(read(f"{key} = {value}"), Config)


def test_an_owner_overrides_the_file_but_cannot_name_a_program(read):
    layers = settings.Settings(read("[screen]\nlanguage = 'de'")).changed("screen.sound", "False")
    assert (layers.config().screen.sound, layers.config().screen.language) == (False, "de")
    assert [layers.origin(key) for key in ("screen.sound", "screen.language", "access.mode")] == [
        "admin",
        "file",
        "default",
    ]
    assert layers.changed("screen.sound", None).config().screen.sound
    with pytest.raises(KioskError, match="only in kiosk"):
        layers.changed("sensor.source", "command:sh")
