"""Runs the checks in order. One that breaks becomes a finding, and the rest still run."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from kiosk.capture.frame import RangeImage
from kiosk.capture.read import read_capture
from kiosk.capture.sources import parse_source
from kiosk.capture.state import SensorError, SensorState
from kiosk.capture.supervisor import sample
from kiosk.config import settings
from kiosk.config.paths import Paths, Socket
from kiosk.config.schema import Sensor
from kiosk.daemon.client import Client, Unavailable
from kiosk.daemon.frames import unpack
from kiosk.daemon.journal import describe
from kiosk.daemon.protocol.people import Record
from kiosk.daemon.protocol.public import GetStatus, Status
from kiosk.doctor import host, noise, recognition, storage, usb
from kiosk.doctor.finding import Finding, failed, from_fault, ok, skipped, warning
from kiosk.doctor.permissions import permissions
from kiosk.errors import KioskError
from kiosk.face.pose import Pose
from kiosk.matching.recognizer import Recognizer

NOISE_FRAMES = 16
STARTING_S = 20.0


@dataclass
class Checkup:
    """`sign_in` is None where no owner is at hand; the daemon gives frames to nobody else."""

    paths: Paths
    sign_in: Callable[[], Client] | None = None
    capture: Path | None = None
    standing_mm: float | None = None

    def findings(self) -> Iterator[tuple[str, Finding]]:
        checks: dict[str, Callable[[], Finding]] = {
            "settings": self._settings,
            "daemon": self._daemon,
            "services": lambda: host.services(host.unit_table()) if self.installed else skipped("this is a trial"),
            "sensor": self._sensor,
            "usb": lambda: usb.link(self.source, self.cameras),
            "permissions": lambda: permissions(self.paths, self._camera_nodes()),
            "models": lambda: recognition.models(self._recognizer),
            "key": lambda: self._storage.key,
            "gallery": lambda: self._storage.gallery,
            "backup": lambda: self._storage.backup,
            "clock": lambda: host.this_clock(self._storage.newest_entry),
            "disk": lambda: host.disk(self.paths.state, self._storage.size_bytes),
            "speed": lambda: recognition.speed(recognition.frame_time_ms(self._recognizer)),
            "noise": self._noise,
        }
        for name, check in checks.items():
            try:
                yield name, check()
            except KioskError as error:
                yield name, from_fault(error, "put that right, and run this again")
            except OSError as error:
                yield name, failed(f"{error.filename}: {error.strerror}", "run `sudo kiosk doctor`")
            except Exception as error:
                yield (
                    name,
                    failed(f"the check broke: {describe(error)}", "report it, with `kiosk doctor --bundle FILE`"),
                )

    @property
    def installed(self) -> bool:
        return not os.environ.get("KIOSK_STATE")

    @cached_property
    def cameras(self) -> list[usb.UsbCamera]:
        return usb.cameras()

    @property
    def source(self) -> str:
        """Its kind. A running daemon may have been given another on its command line."""
        return self._status.source if isinstance(self._status, Status) else parse_source(self._wanted.source)[0]

    @cached_property
    def _wanted(self) -> Sensor:
        with suppress(KioskError):  # which the settings check reports
            return settings.read(self.paths.config_file).sensor
        return Sensor()

    @cached_property
    def _status(self) -> Status | Unavailable:
        deadline = time.monotonic() + STARTING_S
        try:
            with Client(Socket.ADMIN, self.paths) as client:
                while (
                    status := client.call(GetStatus())
                ).sensor is SensorState.STARTING and time.monotonic() < deadline:
                    time.sleep(0.2)
                return status
        except Unavailable as error:
            return error

    @cached_property
    def _sample(self) -> tuple[list[RangeImage], str]:
        """Straight from the sensor, which is free only while the daemon is stopped."""
        frames = 1 if self.source == "folder" else NOISE_FRAMES
        return sample(self._wanted.source, frames, self._wanted.rotation_deg)

    @cached_property
    def _recognizer(self) -> Recognizer:
        return Recognizer()

    @cached_property
    def _storage(self) -> storage.Storage:
        return storage.examine(self.paths)

    @cached_property
    def _sensor_state(self) -> tuple[SensorState, str]:
        if isinstance(self._status, Status):
            return self._status.sensor, self._status.sensor_detail
        if self.source == "folder":  # a scan may be hours away
            folder = Path(parse_source(self._wanted.source)[1])
            return SensorState.OK if folder.is_dir() else SensorState.MISSING, f"the watched folder {folder}"
        try:
            return SensorState.OK, self._sample[1]
        except SensorError as error:
            return SensorState.OFF if self.source == "none" else error.status.state, str(error)

    def _camera_nodes(self) -> list[Path]:
        return [node for camera in self.cameras if camera.source == self.source for node in camera.nodes]

    def _settings(self) -> Finding:
        file = self.paths.config_file
        settings.read(file)
        return ok(f"{file} is valid" if file.exists() else f"the defaults, as there is no {file}")

    def _daemon(self) -> Finding:
        if isinstance(self._status, Status):
            return ok(f"version {self._status.version} answers")
        if self.installed and not isinstance(self._status.__cause__, PermissionError):
            fix = "run `sudo systemctl start kiosk`; `sudo journalctl -b -u kiosk` says why it stopped"
            return failed(str(self._status).partition("; ")[0], fix)
        return from_fault(self._status, "start it again with `kiosk daemon`")

    def _sensor(self) -> Finding:
        if self._shut_out:
            return skipped("only the daemon can say", "run `sudo kiosk doctor`")
        state, detail = self._sensor_state
        if state is SensorState.OK:
            return ok(detail or self.source)
        if state is SensorState.OFF:
            return warning("the source is none, so only cards and PINs work", "set sensor.source in kiosk.toml")
        return from_fault(f"{state}: {detail}", "check its cable and power, and sensor.source in kiosk.toml")

    @property
    def _shut_out(self) -> bool:
        return isinstance(self._status, Unavailable) and isinstance(self._status.__cause__, PermissionError)

    def _pose(self, frame: RangeImage) -> Pose | None:
        face = self._recognizer.look(frame).face
        return face.pose if face else None

    def _noise(self) -> Finding:
        frames: Sequence[RangeImage]
        if self.capture:
            frames = read_capture(self.capture).frames
        elif self._shut_out or self._sensor_state[0] is not SensorState.OK:
            return skipped("no frames are coming")
        elif self.source == "folder":
            return skipped("a scanner gives frames only when asked", "scan a flat board, and add `--from FILE`")
        elif not isinstance(self._status, Status):
            frames = self._sample[0]
        elif self.sign_in and self._status.set_up:
            with self.sign_in() as client:
                frames = [unpack(frame) for frame in client.stream(Record(NOISE_FRAMES))]
        else:
            return skipped("needs an owner to sign in", f"{noise.AIM}, and run `sudo kiosk doctor --noise`")
        try:
            measured = noise.measure(frames, self._pose)
        except noise.NoTarget as error:
            return warning(*from_fault(f"not measured: {error}", noise.AIM)[1:])
        return noise.judge(measured, self.standing_mm)
