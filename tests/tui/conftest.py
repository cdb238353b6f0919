import pytest

from kiosk.daemon.protocol import admin, people
from kiosk.daemon.protocol.public import Cancel, Watch
from kiosk.simulation import stage
from tests.appliance import ADMIN, Appliance

CONFIG = """
[access]
attempt_s = 50
[screen]
site_name = "North entrance"
verdict_s = 30
"""
NOTICE = "We check the shape of your face.\n\nYou may withdraw at any time."


@pytest.fixture(autouse=True)
def full_colour(monkeypatch):
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("NO_COLOR", raising=False)


@pytest.fixture(scope="module")
def shared_appliance(tmp_path_factory):
    with Appliance(tmp_path_factory.mktemp("kiosk"), CONFIG) as appliance:
        yield appliance, appliance.admin()


@pytest.fixture
def owner(shared_appliance):
    """A signed-in client, for setting the scene and for checking what the daemon holds."""
    return shared_appliance[1]


@pytest.fixture
def appliance(shared_appliance, owner):
    """One daemon serves a whole file of tests, and is emptied after each."""
    appliance = shared_appliance[0]
    owner.call(admin.SetNotice(NOTICE))
    yield appliance
    appliance.place(stage.NOBODY)
    with appliance.client() as public:
        while next(public.stream(Watch())).phase != "idle":
            public.call(Cancel())
    for person in owner.call(people.FindPeople(limit=5000)).people:
        owner.call(people.ErasePerson(person.id))
    for group in owner.call(people.ListGroups()):
        owner.call(people.RemoveGroup(group.name))
    for account in owner.call(admin.ListAdmins()):
        if account.name != ADMIN:
            owner.call(admin.RemoveAdmin(account.name))
    for setting in owner.call(admin.ListSettings()):
        if setting.origin == "admin":
            owner.call(admin.SetSetting(setting.key, None))
