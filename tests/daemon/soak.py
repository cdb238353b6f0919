"""Attempts by the thousand, among faults. Each kind of visit knows which verdicts are right, and checks its own."""

import itertools
import random
import socket
from collections import Counter
from contextlib import suppress
from unittest.mock import patch

from kiosk.capture.state import SensorState
from kiosk.config.paths import Socket
from kiosk.daemon import server
from kiosk.daemon.client import Client, Refusal
from kiosk.daemon.protocol import people, wire
from kiosk.daemon.protocol.doors import Grants
from kiosk.daemon.protocol.public import Cancel, GetStatus, Start, Watch
from kiosk.gallery.errors import StorageFault
from tests.appliance import wait_for
from tests.daemon.standins import CRASH, FAR, MASK, NOBODY

CONFIG = "[access]\nmode = 'face'\nattempt_s = 60\n[admin]\nidle_lock_s = 86400"
UNLIMITED = patch.object(server, "SOCKET_REQUESTS_PER_S", 1e6)  # or the visitors would count as a flood


class Soak:
    """Give it a running `Rig` with `CONFIG`. A wrong verdict or a wrong grant raises `AssertionError`."""

    def __init__(self, rig, population=50, seed=0):
        self._rig, self._random = rig, random.Random(seed)
        self._new_faces, self._faces = itertools.count(10), {}
        self.visits, self.outcomes = Counter(), Counter()
        self.weights = {self._by_id: 40, self._by_card: 20, self._by_face: 10, self._impostor: 6, self._swap: 6}
        faults = self._stranger, self._unknown_id, self._mask, self._frozen, self._crash, self._unplugged, self._cancel
        faults += self._full_disk, self._vanishing_screen, self._junk, self._reload, self._erased
        self.weights |= dict.fromkeys(faults, 1.5)
        for number in range(1, population + 1):
            self._enrol(str(number))
        self._grants = rig.client(Socket.DOOR).stream(Grants("relay"))
        wait_for(lambda: rig.call(GetStatus()).door_output)

    def draw(self, count):
        return self._random.choices(list(self.weights), list(self.weights.values()), k=count)

    def run(self, visits):
        for visit in visits:
            self._rig.skipped_s += 31  # past any wait
            visit(*self._random.sample(list(self._faces), 2))
            self.visits[visit.__name__[1:]] += 1
        self._rig.skipped_s += 31
        self._by_id("1", "2")  # a stray grant would come before this one

    def _enrol(self, person):
        self._faces[person] = next(self._new_faces)
        self._rig.enrol(person, self._faces[person], card=person)

    def _expect(self, verdict, outcome, person=None):
        self.outcomes[verdict.outcome] += 1
        assert (verdict.outcome, verdict.name) == (outcome, person and f"Person {person}"), (verdict, outcome, person)
        if person:
            assert next(self._grants).card == person

    def _begin_unseen(self, person):
        self._rig.place(NOBODY, FAR)
        return self._rig.begin(person)

    def _by_id(self, person, other):
        self._expect(self._rig.attempt(self._faces[person], person), "granted", person)

    def _by_card(self, person, other):
        self._expect(self._rig.attempt(self._faces[person], card=person), "granted", person)

    def _by_face(self, person, other):
        self._expect(self._rig.attempt(self._faces[person]), "granted", person)

    def _impostor(self, person, other):
        self._expect(self._rig.attempt(self._faces[other], person), "refused")

    def _stranger(self, person, other):
        self._expect(self._rig.attempt(next(self._new_faces)), "refused")

    def _unknown_id(self, person, other):
        self._expect(self._rig.attempt(self._faces[person], f"x{next(self._new_faces)}"), "refused")

    def _swap(self, person, other):
        """One face for less than a burst, then another, whom alone the verdict may concern."""
        claim = self._random.choice([person, other, None])
        first = [NOBODY] + [self._faces[person]] * self._random.randint(1, 3)
        self._rig.sensor.faces = itertools.chain(first, itertools.repeat(self._faces[other]))
        verdict = self._rig.verdict(self._rig.begin(claim))
        self._expect(verdict, *(["refused"] if claim == person else ["granted", other]))

    def _mask(self, person, other):
        self._expect(self._rig.attempt(MASK, person), "refused")

    def _frozen(self, person, other):
        with patch.object(self._rig.sensor, "frozen", True):
            self._expect(self._rig.attempt(self._faces[person], person), "refused")

    def _crash(self, person, other):
        self._expect(self._rig.attempt(CRASH, person), "fault")

    def _unplugged(self, person, other):
        number = self._begin_unseen(person)
        self._rig.sensor.become(SensorState.MISSING)
        self._expect(self._rig.verdict(number), "fault")
        self._rig.sensor.become(SensorState.OK)

    def _cancel(self, person, other):
        number = self._begin_unseen(person)
        self._rig.call(Cancel(), Socket.PUBLIC)
        self._expect(self._rig.verdict(number), "cancelled")

    def _full_disk(self, person, other):
        with patch.object(self._rig.kiosk.gallery.audit, "append", side_effect=StorageFault("the disk is full")):
            self._expect(self._rig.attempt(self._faces[person], person), "fault")

    def _vanishing_screen(self, person, other):
        self._rig.place(self._faces[person])
        with Client(Socket.PUBLIC, self._rig.paths) as screen:
            screen.stream(Watch(preview_size=64))
            number = screen.call(Start(person))
        self._expect(self._rig.verdict(number), "granted", person)

    def _junk(self, person, other):
        with socket.socket(socket.AF_UNIX) as link, wire.address(self._rig.paths.socket(Socket.PUBLIC)) as name:
            link.connect(name)
            with suppress(ConnectionError):
                link.sendall(self._random.randbytes(self._random.choice([10, 1000, 10_000])))
            self._by_id(person, other)

    def _reload(self, person, other):
        number = self._begin_unseen(person)
        with suppress(Refusal):
            self._rig.configure(self._random.choice([CONFIG, "[acess]"]))
        self._rig.place(self._faces[person])
        self._expect(self._rig.verdict(number), "granted", person)

    def _erased(self, person, other):
        """In mid-attempt, and their ID and card go to someone new."""
        number, old_face = self._begin_unseen(self._random.choice([person, None])), self._faces[person]
        self._rig.call(people.ErasePerson(person))
        self._rig.place(old_face)
        self._expect(self._rig.verdict(number), "refused")
        self._enrol(person)
