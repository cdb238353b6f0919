"""The demo without a terminal: one enrolment and three attempts, through the daemon's sockets."""

from collections.abc import Callable

from kiosk.config.paths import Socket
from kiosk.daemon.async_client import AsyncClient
from kiosk.daemon.protocol import people
from kiosk.daemon.protocol.public import AwaitVerdict, Start
from kiosk.demo import cast
from kiosk.demo.appliance import Appliance
from kiosk.simulation import stage


async def play(appliance: Appliance, say: Callable[[str], None]) -> bool:
    """Whether every verdict was the right one."""
    who = cast.VOLUNTEERS[0]
    id, name = cast.id_of(who), cast.name_of(who)
    async with (
        await AsyncClient.connect(Socket.ADMIN, appliance.paths) as admin,
        await AsyncClient.connect(Socket.PUBLIC, appliance.paths) as public,
    ):
        await admin.call(appliance.sign_in)
        await admin.call(people.BeginEnrolment(id, name))
        await admin.call(people.RecordConsent("written"))
        stage.place(appliance.stage_file, who, turning=True)
        async for _ in admin.stream(people.Scan()):
            pass
        await admin.call(people.CommitEnrolment())
        say(f"{name} consents, turns their head, and is enrolled as {id}.")

        all_right = True
        for visit in cast.visits(who):
            await cast.bring(admin, appliance.stage_file, visit.who)
            verdict = await public.call(AwaitVerdict(await public.call(Start(id))))
            result, why = await cast.explain(admin, verdict)
            right = verdict.outcome in visit.expected
            say(f"{cast.name_of(visit.who)}, as {id}: {result} ({why}){'' if right else ' - WRONG'}")
            all_right &= right
        return all_right
