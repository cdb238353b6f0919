"""Catalogues, large letters, the mirror and users' text."""

from string import Formatter
from typing import get_args, get_type_hints

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kiosk.config.schema import Mode, Screen
from kiosk.daemon.protocol.admin import Scores
from kiosk.daemon.protocol.public import Outcome, Preview, Turn, Verdict
from kiosk.face.problems import Hint
from kiosk.tui.admin.pages.plot import Scale
from kiosk.tui.admin.pages.week import open_slots
from kiosk.tui.base import KioskApp
from kiosk.tui.public import messages
from kiosk.tui.public.words import LANGUAGES, words_in
from kiosk.tui.text import cell, plain
from kiosk.tui.widgets.lettering import lettering
from kiosk.tui.widgets.mirror import Mirror
from kiosk.tui.widgets.picture import LEVELS, Ink, Picture
from kiosk.tui.widgets.relief import relief

VERDICT_COLUMNS = 76  # of 80, inside the frame


def shape_of(words):
    return {
        (table, key): {name for _, name, _, _ in Formatter().parse(text) if name}
        for table, entries in words.items()
        for key, text in entries.items()
    }


def ball(x=0.5):
    across, down = np.meshgrid(*[np.linspace(0, 1, 64)] * 2)
    height = np.sqrt(np.clip(0.04 - (across - x) ** 2 - (down - 0.5) ** 2, 0, None))
    return Preview(64, np.where(height > 0, 60 - height * 190, 0).astype(np.uint8).tobytes(), 2.0, None)


def drawn(mirror, columns=80, lines=21):
    picture = Picture(columns, lines, 2)
    mirror.draw(picture)
    return np.where(picture.codes % LEVELS, picture.codes // LEVELS, 255)


def test_the_catalogues_are_those_that_the_setting_offers():
    assert set(get_args(get_type_hints(Screen)["language"])) == set(LANGUAGES) >= {"en", "es", "de"}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_catalogue_is_complete_and_its_verdicts_fit_in_large_letters(language):
    words = words_in(language)
    assert shape_of(words) == shape_of(words_in("en"))
    assert {*Hint} <= words["hints"].keys() and {*Turn} == words["turns"].keys()
    assert {*Outcome, *get_args(Mode)} <= words["advice"].keys()
    assert all(lettering(title, "large").shape[1] <= VERDICT_COLUMNS for title in words["titles"].values())
    assert all(lettering(text, "small").shape[1] <= 80 for text in (*words["hints"].values(), *words["turns"].values()))


@pytest.mark.parametrize("outcome", Outcome)
def test_only_a_grant_has_a_tick_and_a_name(outcome):
    message = messages.of_verdict(words_in("en"), Verdict(outcome, name="Ada"))
    assert (message.symbol.name == "TICK") == ("Ada" in message) == (outcome is Outcome.GRANTED)


def test_the_preview_is_mirrored_and_shaded():
    brightness = relief(ball(x=0.3), 40, 40)
    assert brightness[:, :20].sum() < 0.01 * brightness[:, 20:].sum()
    assert np.ptp(brightness[20, 22:38]) > 0.3


@pytest.mark.parametrize(("hint", "side"), [(Hint.LEFT, np.s_[:, :20]), (Hint.RIGHT, np.s_[:, 60:])])
def test_an_arrow_points_to_the_persons_own_side(hint, side):
    mirror = Mirror()
    mirror.hint = hint
    inks = drawn(mirror)
    assert (inks[side] == Ink.WARNING).any() and not (inks[:, ::-1][side] == Ink.WARNING).any()


def test_the_ring_fills_clockwise():
    mirror = Mirror()
    mirror.progress = 0.5
    inks = drawn(mirror)
    assert set(np.unique(inks[:, :40])) == {Ink.PRIMARY, 255} and set(np.unique(inks[:, 40:])) == {Ink.SUCCESS, 255}


@given(st.integers(0, 250), st.integers(0, 70))
def test_the_mirror_fits_any_size(columns, lines):
    mirror = Mirror()
    mirror.preview, mirror.turn = ball(), Turn.UP
    assert drawn(mirror, columns, lines).shape == (2 * lines, columns)


def test_256_colours_get_hard_edges_but_a_shaded_face():
    mirror, picture = Mirror(), Picture(80, 21, 2)
    mirror.preview = ball()
    mirror.draw(picture)
    picture.harden()
    inks, levels = np.divmod(picture.codes, LEVELS)
    assert set(levels[inks == Ink.PRIMARY]) == {LEVELS - 1} and len(set(levels[inks == Ink.FOREGROUND])) > 10


@given(st.lists(st.floats(-500, 500), max_size=30), st.floats(0, 9), st.integers(70, 250))
def test_the_plot_puts_every_score_on_its_own_side_of_the_threshold(values, threshold, columns):
    scale = Scale.of(Scores(threshold, 0, None, 0, values, []), columns)
    counts = scale.counts(values)
    assert (counts.sum(), counts[scale.threshold_bar :].sum()) == (len(values), sum(v >= threshold for v in values))


def test_a_night_shift_runs_on_into_the_next_day():
    assert np.argwhere(open_slots("Sun 22:00-01:30", 24)).tolist() == [[0, 0], [0, 1], [6, 22], [6, 23]]


@given(st.text())
def test_no_text_reaches_the_terminal_as_a_code(text):
    assert not set(plain(text)) & {*map(chr, (*range(10), *range(11, 32), *range(127, 160))), "\u202e"}
    assert not cell(f"[b]{text}").spans and "\n" not in cell(text).plain


async def test_a_crash_prints_nothing_that_was_in_memory(capfd):
    class Crashing(KioskApp):
        def on_mount(self):
            pin = "2468"
            raise ValueError(len(pin))

    app = Crashing()
    await app.run_async(headless=True)
    assert isinstance(app.crash, ValueError) and "2468" not in "".join(capfd.readouterr())
