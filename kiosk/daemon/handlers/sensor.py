"""An admin's uses of the sensor and the matcher. None of them opens the door."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial
from time import monotonic

from kiosk.access.hints import SteadyHint
from kiosk.access.verdicts import Decision, Reason
from kiosk.daemon import frames
from kiosk.daemon.caller import Caller
from kiosk.daemon.core import Kiosk
from kiosk.daemon.preview import View
from kiosk.daemon.protocol import admin, people
from kiosk.daemon.protocol.public import Phase
from kiosk.daemon.protocol.wire import Code, Refusal
from kiosk.daemon.routes import ENROLLERS, OWNERS, serves
from kiosk.face.problems import REASONS, Hint, Unusable

RECORD_WAIT_S = 60.0  # for each frame: a scanner is slow


@serves(roles=ENROLLERS, whole=True)
async def try_capture(kiosk: Kiosk, caller: Caller, request: people.TryCapture) -> people.TestResult:
    tester, gallery, person = caller.admin, kiosk.gallery, None
    if request.person is None:
        judging = partial(kiosk.judge.identify, await kiosk.search.references())
    else:
        person = (await kiosk.office(gallery.people.require, request.person)).id
        judging = partial(kiosk.judge.verify, person)
    capture = await kiosk.office(frames.unpack_capture, request.frames)
    try:
        decision = await kiosk.spare(lambda: judging(kiosk.recognizer.encode(capture)))
    except Unusable as unusable:
        hint = unusable.problem if isinstance(unusable.problem, Hint) else None
        decision = Decision(Reason.NO_FACE if hint else Reason.SPOOF, person, hint=hint)
    decision = await kiosk.office(kiosk.gate.allowed, decision)
    await kiosk.write(kiosk.gate.log, decision, tester)
    named = await kiosk.office(gallery.people.get, decision.person) if decision.person else None
    return as_result(decision, named.name if named else None)


def as_result(decision: Decision, name: str | None) -> people.TestResult:
    reason = decision.hint or decision.reason
    words = REASONS[decision.hint] if decision.hint else decision.reason.words
    return people.TestResult(
        decision.granted, reason.value, words, decision.person, name, decision.score, decision.threshold
    )


@serves(roles=ENROLLERS, passive=True)
async def check_sensor(
    kiosk: Kiosk, caller: Caller, request: admin.CheckSensor
) -> AsyncGenerator[admin.SensorView, None]:
    """It takes no turn at the desk, and rests while anyone has it."""
    kiosk.feed.require()
    hint, face = SteadyHint(), None
    async with aclosing(kiosk.feed.frames()) as stream:
        async for frame in stream:
            kiosk.feed.require()
            if frame is not None and kiosk.desk.free:
                sighting = await kiosk.vision(kiosk.recognizer.look, frame, face)
                face = sighting.face
                yield admin.SensorView(
                    View(frame, face).preview(request.preview_size),
                    hint.update(sighting.problem, monotonic(), at_once=kiosk.feed.single_shot),
                    float(face.distance_mm) if face else None,
                    float(face.quality) if face else None,
                )


@serves(roles=OWNERS)
async def record(kiosk: Kiosk, caller: Caller, request: people.Record) -> AsyncGenerator[people.Frame, None]:
    kiosk.feed.require()
    desk, audit = kiosk.desk, kiosk.gallery.audit
    with desk.held(Phase.RECORDING):
        await kiosk.write(audit.append, "recorded", "sensor", f"Recorded {request.frames} frames", admin=caller.admin)
        async with aclosing(kiosk.feed.frames()) as stream:
            for number in range(request.frames):
                deadline = monotonic() + RECORD_WAIT_S
                while (frame := await anext(stream)) is None and not desk.cancelled and monotonic() < deadline:
                    kiosk.feed.require()
                if desk.cancelled:
                    raise Refusal(Code.STOPPED, "the person at the kiosk cancelled the recording")
                if frame is None:
                    raise Refusal(Code.NO_SENSOR, "the sensor sent no frames")
                desk.view.set(View(frame))
                desk.show(progress=(number + 1) / request.frames)
                yield await kiosk.office(frames.pack, frame)
