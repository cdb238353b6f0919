"""The five numbers that turn a sensor's counts into millimetres, checked wherever they come from."""

from typing import Annotated, Any, Self

import msgspec
import numpy as np

from kiosk.capture.frame import Camera, RangeImage
from kiosk.capture.limits import Malformed

MAX_ASPECT = 4
Focal = Annotated[float, msgspec.Meta(ge=10, le=1e6)]
Centre = Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]


class Calibration(msgspec.Struct, frozen=True):
    fx: Focal
    fy: Focal
    cx: Centre
    cy: Centre
    # 0.001 is what someone writes who thinks in metres; 16 bits of it would not reach 7 cm.
    depth_unit_mm: Annotated[float, msgspec.Meta(ge=0.005, le=10)]

    def __post_init__(self) -> None:
        if max(self.fx, self.fy) > MAX_ASPECT * min(self.fx, self.fy):
            raise ValueError(f"fx ({self.fx:g}) and fy ({self.fy:g}) differ more than any camera's do")

    @classmethod
    def parse(cls, fields: dict[str, Any]) -> Self:
        try:
            return msgspec.convert({key.strip().lower(): value for key, value in fields.items()}, cls, strict=False)
        except msgspec.ValidationError as error:
            raise Malformed(str(error).replace("`$.", "`")) from None

    @classmethod
    def of(cls, camera: Camera, depth_unit_mm: float) -> Self:
        return cls(float(camera.fx), float(camera.fy), float(camera.cx), float(camera.cy), depth_unit_mm)

    def frame(self, counts: np.ndarray) -> RangeImage:
        depth_mm = np.multiply(counts, np.float32(self.depth_unit_mm), dtype=np.float32)
        return RangeImage(depth_mm, Camera(self.fx, self.fy, self.cx, self.cy))
