"""A supervised RealSense source whose camera is the SDK's software device, and can be given faults."""

import time
from pathlib import Path

from kiosk.capture.state import SensorState
from kiosk.capture.supervisor import Sensor
from tests.capture.waiting import until


class Bench(Sensor):
    def __init__(self, file, patience):
        self.program = (str(Path(__file__).with_name("software_camera.py")), str(file))
        self.file, self.seen = file, []
        super().__init__("realsense", on_status=self.seen.append, patience=patience)

    def be(self, condition):
        self.file.with_suffix(".new").write_text(condition)
        self.file.with_suffix(".new").replace(self.file)
        self.seen.clear()
        return self

    def reaches(self, state, words=""):
        return until(lambda: [status for status in self.seen if status.state is state and words in status.detail])

    def events(self, name):
        return self.file.with_suffix(".log").read_text().split().count(name)

    def recovers(self):
        self.be("well")
        assert self.take(60, not_before=time.monotonic()) is not None
        assert self.status == (SensorState.OK, "RealSense D435 serial 111, 64×48 at 30 Hz, USB 3.2")
