"""Makes the pictures of the README and the guides, from a real daemon and simulated people.

python -m tests.tui.screenshots [FOLDER]
"""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

from PIL import Image

from kiosk.daemon.protocol.people import Group, ImportRoster, SetGroup, UpdatePerson
from kiosk.daemon.protocol.public import Cancel
from kiosk.simulation import stage
from tests.appliance import Appliance
from tests.tui.photograph import photograph
from tests.tui.terminal import console, public_screen

KIOSK_SIZE, CONSOLE_SIZE = (120, 36), (120, 30)
CONFIG = '[screen]\nsite_name = "North entrance (simulated)"\nverdict_s = 30\n[access]\nattempt_s = 30'
SURNAMES = ("Quist", "Müller", "Okafor", "Núñez", "Lindqvist", "Haddad", "Tanaka", "Nováková")
INVITED = ("Iris van Dijk", "João Araújo", "Kavya Iyer", "Łucja Wróbel", "Мария Орлова", "Νίκος Παππάς", "Óscar Peña")
CARD_HOLDERS = ("Carmen Ruiz", "Efe Yılmaz", "Lena Bjørnstad", "Priya Raman", "Samuel Adeyemi", "Tomás Ferreira")
NAMES = ("Quist", "Müller", "Okafor", "Núñez", "Lindqvist", "Haddad", "Tanaka", "Nováková")
ROSTER = "id,name,groups\n2001,Iris Van Dijk,Staff\n2002,João Araújo,Cleaners\n2003,Kavya Iyer,Staff\n"
NAMES = {who: f"{who.title()} {surname}" for who, surname in zip(stage.PEOPLE, SURNAMES, strict=False)}
NEWCOMER, *ENROLLED = NAMES


def populate(appliance):
    owner = appliance.admin()
    owner.call(SetGroup(Group("Staff")))
    owner.call(SetGroup(Group("Cleaners", "Mon-Fri 05:00-08:00")))
    roster = ("id,name,groups", *(f"{number},{name},Staff" for number, name in enumerate(INVITED, 3001)))
    owner.call(ImportRoster("\n".join(roster).encode(), apply=True))
    for number, name in enumerate(CARD_HOLDERS, 2001):
        appliance.enrol(str(number), name=name, groups=["Cleaners"], card=f"70{number}", pin="2468")
    for number, who in enumerate(ENROLLED, 1002):
        appliance.enrol(str(number), who, NAMES[who], groups=["Staff"])
        appliance.place(who)
        for _ in range(3):
            appliance.attempt(str(number))
    appliance.attempt("1002")
    owner.call(UpdatePerson("1005", suspended=True))


async def take(appliance, folder):
    def save(terminal, name):
        picture = photograph(terminal.strips()).quantize(128, Image.Quantize.MAXCOVERAGE)
        picture.save(folder / f"{name}.png", optimize=True)

    async def settled(terminal, name):
        await asyncio.sleep(1)
        save(terminal, name)

    async with console(appliance, size=CONSOLE_SIZE) as admin, public_screen(appliance, KIOSK_SIZE) as kiosk:
        appliance.client().call(Cancel())  # clears the last verdict
        await kiosk.sees("Your ID")
        await settled(kiosk, "rest")
        await admin.sees("Consent", "Import roster")
        await settled(admin, "people")
        await admin.press("f3")
        await admin.sees("genuine", "Sensor check")
        await settled(admin, "health")
        await admin.press("f2")
        await admin.sees("Refused", "Next tab")
        await settled(admin, "events")
        await admin.press("f1")
        await admin.sees("Last seen")
        await admin.press("ctrl+n")
        await admin.fill(id="1001", name=NAMES[NEWCOMER])
        await admin.choose("submit")
        appliance.place(NEWCOMER)
        await admin.choose("screen")
        await admin.sees("Turn a little right")
        await settled(admin, "enrolment")
        await settled(kiosk, "looking")
        await admin.choose("save")
        await admin.sees("Last seen")
        await kiosk.press(*"1001", "enter")
        await kiosk.sees("Please go in.")
        await settled(kiosk, "granted")


def main():
    folder = Path(sys.argv[1] if sys.argv[1:] else Path(__file__).parents[2] / "docs" / "screens")
    folder.mkdir(parents=True, exist_ok=True)
    os.environ.update(TERM="xterm-256color", COLORTERM="truecolor")
    with tempfile.TemporaryDirectory() as state, Appliance(state, CONFIG) as appliance:
        populate(appliance)
        asyncio.run(take(appliance, folder))


if __name__ == "__main__":
    main()
