import pytest

from tests.appliance import Appliance
from tests.gallery.commands import Commands
from tests.gallery.site import Site


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path / "here")
    yield site
    site.gallery.close()


@pytest.fixture
def other(tmp_path):
    """Another kiosk, with keys of its own."""
    site = Site(tmp_path / "there")
    yield site
    site.gallery.close()


@pytest.fixture
def gallery(site):
    return site.gallery


@pytest.fixture
def appliance(tmp_path):
    with Appliance(tmp_path, source="none") as appliance:
        yield appliance


@pytest.fixture
def kiosk(appliance, capsys):
    return Commands(appliance.env, capsys)
