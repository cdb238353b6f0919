"""The public screen's words, from one TOML catalogue for each language."""

import tomllib
from functools import cache
from pathlib import Path

CATALOGUES = Path(__file__).with_name("catalogues")
LANGUAGES = sorted(path.stem for path in CATALOGUES.glob("*.toml"))

Words = dict[str, dict[str, str]]


@cache
def words_in(language: str) -> Words:
    return tomllib.loads((CATALOGUES / f"{language}.toml").read_text(encoding="utf-8"))


def language_after(language: str) -> str:
    return LANGUAGES[(LANGUAGES.index(language) + 1) % len(LANGUAGES)]
