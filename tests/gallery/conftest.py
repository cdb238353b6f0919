import pytest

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
