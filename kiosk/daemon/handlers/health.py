"""The event log, and how the kiosk is doing."""

import time

from kiosk.access.impostors import MAX_TIGHTENING
from kiosk.access.lockout import Lockout
from kiosk.daemon.caller import Caller
from kiosk.daemon.core import Kiosk
from kiosk.daemon.handlers.public import get_status
from kiosk.daemon.protocol import admin
from kiosk.daemon.protocol.public import GetStatus
from kiosk.daemon.routes import ADMINS, AUDITORS, OWNERS, serves
from kiosk.gallery.records import Event

SURVEY_WAIT_S = 1.0
ADMIN_KINDS = (
    *("sign_in", "enrolled", "changed", "unlocked", "erased", "report", "roster", "group", "notice", "setting"),
    *("threshold", "recorded", "test", "backup", "restore", "keys", "exported", "received"),
)


@serves(roles=AUDITORS)
async def list_events(kiosk: Kiosk, caller: Caller, request: admin.ListEvents) -> list[Event]:
    kinds = [*request.kinds, *(ADMIN_KINDS if "admin" in request.kinds else ())]
    filters = kinds, request.person, request.admin, request.since, request.until
    return await kiosk.office(kiosk.gallery.audit.find, request.before, request.limit, *filters)


@serves(roles=ADMINS)
async def get_health(kiosk: Kiosk, caller: Caller, request: admin.GetHealth) -> admin.Health:
    gallery = kiosk.gallery
    status, scores = await get_status(kiosk, caller, GetStatus()), await _scores(kiosk)
    warnings = list(kiosk.warnings.values())
    if scores.tightened_by >= MAX_TIGHTENING:
        warnings.append("enrolled people score far too alike; look for duplicates, and run `kiosk doctor`")
    if (await kiosk.office(Lockout(gallery).standing)).disabled:
        warnings.append("face-only attempts are disabled after too many failures; run `kiosk people unlock`")
    return await kiosk.office(
        lambda: admin.Health(
            status=status,
            uptime_s=round(time.monotonic() - kiosk.started_s, 1),
            people=len(gallery.people),
            damaged=gallery.people.damaged,
            model=kiosk.recognizer.model_id,
            timings_ms=kiosk.eye.timings.medians_ms(),
            scores=scores,
            key_protection=gallery.protection,
            last_backup=gallery.last_backup,
            door_output=kiosk.door.output,
            warnings=warnings,
        )
    )


@serves(roles=OWNERS, whole=True)
async def reset_tightening(kiosk: Kiosk, caller: Caller, request: admin.ResetTightening) -> admin.Scores:
    await kiosk.search.reset(caller.admin)
    return await _scores(kiosk)


async def _scores(kiosk: Kiosk) -> admin.Scores:
    await kiosk.search.surveyed(SURVEY_WAIT_S)
    survey, threshold, genuine = kiosk.search.survey, float(kiosk.threshold), list(kiosk.attempts.genuine)
    return admin.Scores(threshold, kiosk.search.tightening, survey.fmr(threshold), survey.pairs, genuine, survey.sample)
