"""The steps of an enrolment."""

import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial
from typing import cast

import numpy as np
from msgspec.structs import asdict

from kiosk.access.enrolment import Enrolment, LookRefused
from kiosk.access.scan import HeadTurns
from kiosk.daemon.caller import Caller
from kiosk.daemon.core import Kiosk
from kiosk.daemon.frames import unpack_capture
from kiosk.daemon.handlers.sensor import as_result
from kiosk.daemon.protocol import people
from kiosk.daemon.protocol.public import Phase
from kiosk.daemon.protocol.wire import Code, Refusal
from kiosk.daemon.routes import ENROLLERS, serves
from kiosk.face.face import Face
from kiosk.face.problems import REASONS, Hint, Problem, Unusable
from kiosk.gallery.fields import same
from kiosk.gallery.people import Changes
from kiosk.gallery.records import Consent, Notice, Person

CONSENT_S = 300.0
SCAN_S = 60.0


@serves(roles=ENROLLERS)
async def begin(kiosk: Kiosk, caller: Caller, request: people.BeginEnrolment) -> Notice:
    gallery, caller.enrolment = kiosk.gallery, None
    given = {field: value for field, value in asdict(request).items() if value is not None}
    changes = cast(Changes, {field: value for field, value in given.items() if field not in ("id", "purpose")})
    await kiosk.office(gallery.people.check_enrolment, request.id, request.purpose, **changes)
    kept = list(await kiosk.spare(kiosk.judge.templates, request.id)) if request.purpose == "add_look" else []
    notice = await kiosk.office(gallery.notices.current)
    caller.enrolment = Enrolment(request.id, request.purpose, changes, notice, kept)
    return notice


@serves(roles=ENROLLERS)
async def record_consent(kiosk: Kiosk, caller: Caller, request: people.RecordConsent) -> None:
    enrolment = _begun(caller)
    enrolment.consent = Consent(enrolment.notice.version, kiosk.gallery.now(), request.method, caller.admin)


@serves(roles=ENROLLERS)
async def ask_consent(kiosk: Kiosk, caller: Caller, request: people.AskConsent) -> bool:
    enrolment = _begun(caller)
    with kiosk.desk.held(Phase.CONSENT):
        notice = enrolment.notice = kiosk.desk.display.value.notice
        try:
            agreed = await kiosk.desk.consent.ask(CONSENT_S)
        except TimeoutError:
            agreed = False
    enrolment.consent = Consent(notice.version, kiosk.gallery.now(), "screen", caller.admin) if agreed else None
    return agreed


@serves(roles=ENROLLERS)
async def scan(kiosk: Kiosk, caller: Caller, request: people.Scan) -> AsyncGenerator[people.Scanning, None]:
    enrolment, desk = _begun(caller), kiosk.desk
    enrolment.agreed()
    kiosk.feed.require()
    turns = HeadTurns(kiosk.recognizer.same_face, kiosk.feed.single_shot)
    problem: Problem = Hint.NO_FACE
    with desk.held(Phase.ENROLLING):
        enrolment.looks = []
        desk.show(turn=turns.next)
        async with aclosing(kiosk.eye.sightings(SCAN_S, lambda seen: turns.add(seen, time.monotonic()))) as sightings:
            async for sighting in sightings:
                if caller.enrolment is not enrolment:
                    break
                problem = sighting.problem or problem
                if turns.next is None:
                    try:
                        await kiosk.vision(_keep, kiosk, enrolment, turns.faces)
                    except Unusable as unusable:
                        problem = unusable.problem
                        turns.restart()
                desk.show(progress=turns.progress, turn=turns.next)
                face = sighting.face
                pose = map(float, (face.quality, face.yaw_deg, face.pitch_deg) if face else (0, 0, 0))
                yield people.Scanning(turns.progress, desk.display.value.hint, turns.next, turns.done, *pose)
                if enrolment.looks:
                    return
    kiosk.feed.require()
    cancelled = desk.cancelled or caller.enrolment is not enrolment
    raise LookRefused("the scan was cancelled" if cancelled else f"the scan ran out of time: {REASONS[problem]}")


@serves(roles=ENROLLERS)
async def add_capture(kiosk: Kiosk, caller: Caller, request: people.AddCapture) -> None:
    enrolment, recognizer = _begun(caller), kiosk.recognizer
    enrolment.agreed()
    capture = await kiosk.office(unpack_capture, request.frames)
    await kiosk.spare(lambda: enrolment.add(recognizer, recognizer.surface(capture)))


@serves(roles=ENROLLERS)
async def find_duplicates(kiosk: Kiosk, caller: Caller, request: people.FindDuplicates) -> list[people.Duplicate]:
    enrolment = _begun(caller)
    if not enrolment.looks:
        return []
    everyone = await kiosk.search.references()
    scores = await kiosk.spare(lambda: np.max([everyone.scores(each) for each in enrolment.templates], axis=0))
    alike = [
        person for person in kiosk.judge.policy.alike(everyone.owners, scores) if same(person) != same(enrolment.person)
    ]
    found = [await kiosk.office(kiosk.gallery.people.get, person) for person in alike]
    return [people.Duplicate(person.id, person.name) for person in found if person]


@serves(roles=ENROLLERS)
async def trial(kiosk: Kiosk, caller: Caller, request: people.Trial) -> people.TestResult:
    enrolment = _begun(caller)
    if not enrolment.looks:
        raise Refusal(Code.INVALID, "there is no face to try yet; scan first")
    kiosk.feed.require()
    with kiosk.desk.held(Phase.ENROLLING):
        decision = await kiosk.eye.decide(partial(kiosk.judge.compare, enrolment.person, enrolment.templates))
    return as_result(decision, enrolment.changes.get("name"))


@serves(roles=ENROLLERS, whole=True)
async def commit(kiosk: Kiosk, caller: Caller, request: people.CommitEnrolment) -> Person:
    person = await kiosk.write(_begun(caller).commit, kiosk.gallery)
    caller.enrolment = None
    kiosk.search.changed(person.id)
    return person


@serves(roles=ENROLLERS)
async def cancel(kiosk: Kiosk, caller: Caller, request: people.CancelEnrolment) -> None:
    caller.enrolment = None


def _begun(caller: Caller) -> Enrolment:
    if caller.enrolment is None:
        raise Refusal(Code.INVALID, "no enrolment is under way; begin one")
    return caller.enrolment


def _keep(kiosk: Kiosk, enrolment: Enrolment, faces: list[Face]) -> None:
    enrolment.add(kiosk.recognizer, kiosk.recognizer.fuse(faces))
