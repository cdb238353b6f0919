"""The two published matchers, for study. They never open a door."""

from kiosk.errors import KioskError
from kiosk.graphs import ModelFolder
from kiosk.matching.papers.cook import REGIONS, Cook
from kiosk.matching.papers.ekenel import MAPPINGS, Ekenel
from kiosk.matching.papers.matcher import PaperMatcher

NAMES = (*MAPPINGS, *REGIONS)


def load(name: str, folder: ModelFolder) -> PaperMatcher:
    if name not in NAMES:
        raise KioskError(f"matcher '{name}': not known; choose from default, {', '.join(NAMES)}")
    return Ekenel(name, folder) if name in MAPPINGS else Cook(name, folder)
