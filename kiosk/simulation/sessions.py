"""Visits to a simulated sensor: who comes, how they stand, what is around them, and what the sensor makes of it."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from kiosk.capture.frame import Camera, Capture
from kiosk.face.pose import Pose
from kiosk.simulation import dress, props
from kiosk.simulation.expressions import draw_expression, draw_strength
from kiosk.simulation.head_model import HeadModel
from kiosk.simulation.mesh import Mesh
from kiosk.simulation.people import draw_head
from kiosk.simulation.raster import render
from kiosk.simulation.sensors import PROFILES, Profile, Sensor

NECK_MM = np.array([0, 70, 125], np.float32)  # the head turns about this point


@dataclass(frozen=True)
class Setting:
    """The terms of a visit. The defaults are a person who cooperates, seen through a window about their head."""

    frames: int = 1
    population: str = "ict"
    kin: int = 0
    expression: str | None = None  # a key of STRENGTHS, or UNRULY; None draws one
    turn_deg: float = 20  # yaw is uniform within this, and pitch and roll within 0.6 and 0.3 of it
    sway_deg: float = 1  # the turn from one frame to the next
    distance_mm: tuple[float, float] | None = None  # None is the sensor's standing range
    window_mm: float | None = 170  # half the width of the crop at the face; None is the whole frame
    bystanders: float = 0.15  # the chance of someone behind
    hands: float = 0.05  # the chance of a hand by the face
    covered: bool = False  # a hand over the face
    prop: str | None = None  # a spoof or object in the person's place
    style: dress.Style | None = None  # hair, beard and glasses, in place of the person's own
    off_axis: tuple[float, float] | None = None  # x/z and y/z of a head whose crop then loses its principal point


@dataclass(frozen=True)
class Visit:
    capture: Capture
    poses: list[Pose]  # one for each frame
    landmarks_mm: np.ndarray  # (11, 3) in face space


class Studio:
    def __init__(self, head_model: Path | str) -> None:
        self.model = HeadModel(Path(head_model))
        self.person = lru_cache(8)(self._person)

    def _person(self, seed: int, population: str, kin: int) -> tuple[np.ndarray, dress.Style]:
        rng = np.random.default_rng([seed, 1])
        return draw_head(self.model, rng, population, kin), dress.Style.draw(rng)

    def capture(
        self,
        person_seed: int,
        visit_seed: int,
        sensor: str,
        frames: int = 1,
        population: str = "ict",
        expression: str | None = None,
    ) -> tuple[Capture, np.ndarray]:
        """An ordinary visit, and the true landmarks of its first frame in camera space."""
        visit = self.visit(person_seed, visit_seed, PROFILES[sensor], Setting(frames, population, 0, expression))
        return visit.capture, visit.poses[0].to_camera(visit.landmarks_mm)

    def visit(self, person_seed: int, visit_seed: int, profile: Profile, setting: Setting) -> Visit:
        rng = np.random.default_rng([person_seed, visit_seed, 2])
        neutral, style = self.person(person_seed, setting.population, setting.kin)
        head = neutral + draw_expression(self.model, rng, setting.expression or draw_strength(rng))
        head *= 1 + rng.normal(0, 0.003)  # no two sensors are calibrated quite alike
        moving, still = dress.dressed(self.model, head, setting.style or style, rng), dress.body(rng)
        if setting.prop:
            moving, still = props.prop(setting.prop, self.model, moving, rng), []
        if setting.covered:
            moving += dress.hand(rng.uniform([-35, -20, -45], [35, 60, -20]), rng)
        elif rng.random() < setting.hands:
            moving += dress.hand(np.array([rng.choice([-1, 1]) * rng.uniform(130, 190), *rng.uniform(0, 140, 2)]), rng)

        pose = _standing(profile, setting, rng)
        upright = turned(pose, -pose.turn * rng.uniform(0.4, 1))
        scene = [mesh.placed(upright) for mesh in still] + props.room(rng, float(pose.origin_mm[2]) + 320)
        if rng.random() < setting.bystanders:
            other = _behind(pose, rng)
            scene += [mesh.placed(other) for mesh in self._bystander(rng)]

        camera, shape = _window(profile, pose, setting.window_mm)
        stated = replace(profile, shape=shape).camera if setting.off_axis else camera
        sensor, poses, frames = Sensor(profile, stated, shape, rng), [], []
        for _ in range(setting.frames):
            poses.append(pose)
            frames.append(sensor.measure(*render([mesh.placed(pose) for mesh in moving] + scene, camera, shape)))
            turn = np.radians(setting.sway_deg) * rng.normal(0, [0.5, 0.8, 0.3])
            pose = turned(pose, turn - pose.turn * min(setting.sway_deg / 25, 1))
        return Visit(Capture(tuple(frames)), poses, self.model.landmarks(head))

    def _bystander(self, rng: np.random.Generator) -> list[Mesh]:
        head, style = self.person(int(rng.integers(2**40, 2**41)), "ict", 0)
        return dress.dressed(self.model, head, style, rng) + dress.body(rng)


def _standing(profile: Profile, setting: Setting, rng: np.random.Generator) -> Pose:
    distance = rng.uniform(*(setting.distance_mm or profile.standing_mm))
    room_mm = np.array(profile.shape[::-1]) / 2 / profile.focal_px * distance - [110, 125]
    place = np.clip(room_mm, 0, 0.6 * distance) * rng.triangular(-1, 0, 1, 2)
    if setting.off_axis:
        place = distance * rng.normal(setting.off_axis, 0.025)
    turn = np.radians(setting.turn_deg) * rng.uniform(-1, 1, 3) * [0.6, 1, 0.3]
    return Pose.facing(np.array([*place, distance]), turn)


def turned(pose: Pose, turn: np.ndarray) -> Pose:
    return pose.moved(turn, NECK_MM).moved(np.zeros(3), -NECK_MM)


def _behind(pose: Pose, rng: np.random.Generator) -> Pose:
    offset = [rng.choice([-1, 1]) * rng.uniform(190, 450), rng.normal(0, 80), rng.uniform(250, 900)]
    return Pose.facing(pose.origin_mm + offset, rng.normal(0, [0.15, 0.3, 0.08]))


def _window(profile: Profile, pose: Pose, half_mm: float | None) -> tuple[Camera, tuple[int, int]]:
    if half_mm is None:
        return profile.camera, profile.shape
    middle = pose.to_camera(np.array([0, 0, 50]))
    centre, reach = np.array(profile.camera.project(middle)), half_mm * profile.focal_px / middle[2]
    (left, top), (right, bottom) = (
        np.clip([centre - reach, centre + reach], 0, profile.shape[::-1]).astype(int).tolist()
    )
    return profile.camera.window(left, top), (bottom - top, right - left)
