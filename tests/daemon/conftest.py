import pytest

from tests.daemon.rig import Rig
from tests.daemon.standins import ADA, BEN


@pytest.fixture
def rig(tmp_path):
    """Ada (ID 1, card 111, PIN 1234) and Ben (ID 2) are enrolled."""
    with Rig(tmp_path) as running:
        running.enrol("1", ADA, name="Ada Lovelace", card="111", pin="1234")
        running.enrol("2", BEN, name="Ben")
        yield running
