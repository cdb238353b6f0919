"""The sensor, for asyncio. Frames flow only while someone wants them.

At rest one frame a second is digested and dropped, so that a looped stream is known before anyone steps up.
"""

import asyncio
import time
from collections import deque
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from weakref import WeakSet

from kiosk.capture.frame import RangeImage
from kiosk.capture.sources import FULL_RATE
from kiosk.capture.state import SensorState, Status
from kiosk.capture.supervisor import Sensor
from kiosk.config import schema
from kiosk.daemon.latest import Latest
from kiosk.daemon.protocol.wire import Code, Refusal
from kiosk.daemon.worker import Worker
from kiosk.face.liveness import StreamGuard

RESTING_RATE = 1
BEAT_S = 0.1
RATE_FRAMES = 10

OpenSensor = Callable[[str, int, Callable[[Status], None]], Sensor]


class Feed:
    def __init__(self, settings: schema.Sensor, open_sensor: OpenSensor = Sensor) -> None:
        self.status = Latest(Status(SensorState.STARTING))
        self._open_sensor, self._loop = open_sensor, asyncio.get_running_loop()
        self._thread = Worker("frames")
        self._readers = Latest(0)
        self._newest: Latest[RangeImage | None] = Latest(None)
        self._gaps_s: deque[float] = deque(maxlen=RATE_FRAMES)
        self._guard = StreamGuard()
        self.repeats: WeakSet[RangeImage] = WeakSet()  # frames that the sensor had sent before
        self._settings = settings
        self._open(settings)

    @property
    def single_shot(self) -> bool:
        return self._sensor.single_shot

    @property
    def frames_per_s(self) -> float:
        """As measured when frames last flowed."""
        flowing = self._gaps_s and self.status.value.state is SensorState.OK
        return round(len(self._gaps_s) / sum(self._gaps_s), 1) if flowing else 0.0

    @property
    def broken(self) -> bool:
        return self.status.value.state not in (SensorState.OK, SensorState.STARTING)

    def require(self) -> None:
        if self.broken:
            raise Refusal(Code.NO_SENSOR, self.status.value.detail or 'there is no sensor: the source is "none"')

    async def frames(self) -> AsyncGenerator[RangeImage | None, None]:
        """Frames from now on, skipping those that the reader is too slow for; None for each `BEAT_S` without one."""
        self._readers.set(self._readers.value + 1)
        seen = self._newest.value

        def unseen(frame: RangeImage | None) -> bool:
            return frame is not None and frame is not seen

        try:
            while True:
                frame = None
                with suppress(TimeoutError):
                    async with asyncio.timeout(BEAT_S):
                        frame = seen = await self._newest.until(unseen)
                yield frame
        finally:
            self._readers.set(self._readers.value - 1)

    async def configure(self, settings: schema.Sensor) -> None:
        if settings != self._settings:
            self._settings = settings
            await self._thread(self._reopen)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._measure())
            while True:
                try:
                    await asyncio.wait_for(self._readers.until(bool), 1 / RESTING_RATE)
                except TimeoutError:
                    await self._thread(self._take, 0, 0)
                else:
                    await self._pump()

    def close(self) -> None:
        self._sensor.close()
        self._thread.close()
        self._sensor.close()  # a reload may have been opening another

    async def _pump(self) -> None:
        since, last = time.monotonic(), None
        while self._readers.value:
            self._sensor.set_rate(FULL_RATE)
            frame = await self._thread(self._take, BEAT_S, since)
            if frame is not None:
                self._newest.set(frame)
                now = time.monotonic()
                if last is not None and now - last < 1:
                    self._gaps_s.append(now - last)
                last = now
        self._newest.set(None)
        self._sensor.set_rate(RESTING_RATE)

    def _take(self, timeout_s: float, not_before: float) -> RangeImage | None:
        frame = self._sensor.take(timeout_s, not_before)
        if frame is not None and not self._guard.fresh(frame):
            self.repeats.add(frame)
        return frame

    async def _measure(self) -> None:
        """Lets a few frames through whenever the sensor comes up, to know its rate before the first attempt."""
        while True:
            await self.status.until(lambda status: status.state is SensorState.OK and not self.single_shot)
            async with aclosing(self.frames()) as frames:
                for _ in range(RATE_FRAMES):
                    await anext(frames)
            await self.status.until(lambda status: status.state is not SensorState.OK)

    def _reopen(self) -> None:
        self._sensor.close()
        self._open(self._settings)

    def _open(self, settings: schema.Sensor) -> None:
        self._sensor = self._open_sensor(settings.source, settings.rotation_deg, self._report)
        self._sensor.set_rate(RESTING_RATE)
        self._report(self._sensor.status)
        self._sensor.start()

    def _report(self, status: Status) -> None:
        self._loop.call_soon_threadsafe(self.status.set, status)
