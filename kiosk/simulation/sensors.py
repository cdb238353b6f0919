"""Sensor profiles, and what each does to exact depth."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

import cv2
import numpy as np

from kiosk.capture.frame import Camera, RangeImage
from kiosk.simulation.fields import smooth_noise


class Material(IntEnum):
    PLAIN = 0
    HAIR = 1
    GLOSSY = 2  # eyes and lenses
    DARK = 3  # absorbs infrared


@dataclass(frozen=True)
class Profile:
    shape: tuple[int, int]
    focal_px: float
    standing_mm: tuple[float, float]  # where people are asked to stand
    noise_mm: float  # σ at 1 m; it grows with the square of distance when there is a baseline
    grain_px: float  # σ of the Gaussian that smooths the noise
    frozen: float  # correlation of the noise from frame to frame
    blur_px: float
    baseline_mm: float = 0
    disparity_step_px: float = 0
    unit_mm: float = 1
    grazing: float = 0.2  # the cosine of incidence below which little comes back
    holes: float = 0.003
    multipath: float = 0  # how strongly hollows and slopes read too deep

    @property
    def camera(self) -> Camera:
        return Camera(self.focal_px, self.focal_px, (self.shape[1] - 1) / 2, (self.shape[0] - 1) / 2)

    def sigma_mm(self, distance_mm: Any) -> Any:
        return self.noise_mm * (distance_mm / 1000) ** (2 if self.baseline_mm else 1)

    def binned(self, factor: float) -> "Profile":
        """The same sensor with pixels that much larger."""
        shape = int(self.shape[0] / factor), int(self.shape[1] / factor)
        names = "focal_px", "grain_px", "blur_px", "disparity_step_px"
        return replace(self, shape=shape, **{name: getattr(self, name) / factor for name in names})

    def filtered(self, sigma_px: float) -> "Profile":
        """The same sensor behind a driver that smooths its depth, which turns grain into blotches."""
        return replace(self, grain_px=np.hypot(self.grain_px, sigma_px), blur_px=np.hypot(self.blur_px, sigma_px))

    def varied(self, rng: np.random.Generator) -> "Profile":
        """A sensor of the same family that nobody has built."""
        names = "noise_mm", "grain_px", "blur_px", "grazing", "holes", "multipath"
        changes = {name: getattr(self, name) * rng.lognormal(0, 0.3) for name in names}
        return replace(self, frozen=rng.uniform(0, 0.95), **changes)


def _stereo_mm(noise_px: float, focal_px: float, baseline_mm: float) -> float:
    return 1e6 * noise_px / (focal_px * baseline_mm)


# The D435's 0.15 px, its grain and its 0.7 are measured on a recording; the D415 is taken to share them.
PROFILES = {
    "scanner": Profile((480, 640), 2000, (1200, 1700), 0.1, 0.6, 0.2, 0.5, 150, unit_mm=0.1, holes=0.001),
    "d415": Profile((720, 1280), 940, (470, 700), _stereo_mm(0.15, 940, 55), 3, 0.7, 2.2, 55, 1 / 32),
    "d435": Profile((480, 848), 427, (350, 600), _stereo_mm(0.15, 427, 50), 3, 0.7, 2.2, 50, 1 / 32),
    "kinect1": Profile((480, 640), 580, (550, 900), _stereo_mm(0.07, 580, 75), 1.3, 0.6, 1.6, 75, 1 / 8, grazing=0.3),
    "tof": Profile((424, 512), 365, (600, 1000), 1.4, 0.4, 0.1, 0.6, grazing=0.02, holes=0.0002, multipath=1),
}
EDGE_MM = 50  # a step larger than this is a silhouette, which blur does not cross
_FAR_MM = 9000


class Sensor:
    """One unit of a profile, looking through one window: its frozen noise and its bias last from frame to frame."""

    def __init__(self, profile: Profile, camera: Camera, shape: tuple[int, int], rng: np.random.Generator) -> None:
        self.profile, self.camera, self._rng = profile, camera, rng
        self._pattern = smooth_noise(rng, shape, profile.grain_px) * np.float32(np.sqrt(profile.frozen))
        self._patchiness = smooth_noise(rng, shape, 1.5 * profile.grain_px + 1)
        warp = smooth_noise(rng, shape, profile.focal_px / 12) * min(profile.noise_mm, 3) * 3e-4
        self._gain = 1 + warp - warp[shape[0] // 2, shape[1] // 2]
        self._hollows, self._slopes_mm = (profile.multipath * rng.uniform(*span) for span in [(0, 0.25), (-2, 6)])
        self._hair_loss = rng.uniform(-2.5, 1.5) - 2 * (profile.baseline_mm == 0)
        self._gloss_loss = rng.uniform(-3, 0)

    def measure(self, exact_mm: np.ndarray, materials: np.ndarray) -> RangeImage:
        profile, rng = self.profile, self._rng
        solid = exact_mm > 0
        depth, beside_edge = self._blur(np.where(solid, exact_mm, np.float32(_FAR_MM)))
        slope = cv2.magnitude(cv2.Sobel(depth, -1, 1, 0), cv2.Sobel(depth, -1, 0, 1)) * (profile.focal_px / 8) / depth
        facing = np.where(beside_edge, np.float32(0.5), 1 / np.sqrt(1 + slope * slope))
        if profile.multipath:
            depth += self._hollows * self._hollowness(depth) + self._slopes_mm * (1 - facing)
        sigma = profile.sigma_mm(depth) / np.sqrt(facing.clip(0.15))
        sigma[materials != Material.PLAIN] *= 1.8
        noise = self._pattern + smooth_noise(rng, depth.shape, profile.grain_px) * (1 - profile.frozen) ** 0.5
        measured = (depth * self._gain + noise * sigma).clip(1)
        if profile.disparity_step_px:
            steps = profile.focal_px * profile.baseline_mm / profile.disparity_step_px
            measured = steps / np.rint(steps / measured).clip(1)
        luck = 0.9 * self._patchiness + 0.44 * noise
        lost = ~solid | (materials == Material.DARK) | (facing < profile.grazing * (1 + 0.3 * luck))
        lost |= luck < -np.sqrt(-1.35 * np.log(profile.holes))  # close to the normal quantile, in its tail
        lost |= (materials == Material.HAIR) & (luck < self._hair_loss)
        lost |= (materials == Material.GLOSSY) & (luck < self._gloss_loss)
        if profile.baseline_mm:
            lost |= self._shadow(depth)
        spikes = rng.integers(0, depth.size, depth.size // 4000)
        measured.flat[spikes] += rng.normal(0, 25, len(spikes))
        measured[lost] = 0
        return RangeImage((np.rint(measured.clip(0) / profile.unit_mm) * profile.unit_mm).astype("f4"), self.camera)

    def _blur(self, depth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Depth after the optics and the matching window, and the background pixels next to a silhouette."""
        size = 2 * int(2 * self.profile.blur_px + 0.5) + 1
        limit = cv2.erode(depth, np.ones((size, size), np.uint8)) + EDGE_MM
        behind = depth > limit
        capped = np.where(behind, limit - 0.6 * EDGE_MM, depth)
        blurred = cv2.GaussianBlur(capped, (size, size), self.profile.blur_px)
        # Stereo fattens the foreground, and time of flight leaves pixels flying between it and the background.
        between = np.clip(self._patchiness + 0.5, 0, 1) ** 2 if self.profile.multipath else self._patchiness > 0.3
        blurred[behind] += (between * (depth - blurred))[behind]
        return blurred, behind

    def _hollowness(self, depth: np.ndarray) -> np.ndarray:
        size = int(self.profile.focal_px / 20) | 1
        closed = cv2.morphologyEx(depth, cv2.MORPH_CLOSE, np.ones((size, size), np.uint8))
        return cv2.GaussianBlur(np.minimum(closed - depth, 25), (0, 0), size / 8)

    def _shadow(self, depth: np.ndarray) -> np.ndarray:
        """What the projector or second camera, a baseline to the right, cannot see."""
        column = np.arange(depth.shape[1], dtype=np.float32) - self.profile.focal_px * self.profile.baseline_mm / depth
        return column > np.minimum.accumulate(column[:, ::-1], axis=1)[:, ::-1] + 0.5
