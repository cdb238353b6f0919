"""Examples for the embedder: groups of close kin, each of whom visits a kiosk several times."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from kiosk.capture.frame import Camera, RangeImage
from kiosk.face import grid
from kiosk.face.finder import FaceFinder
from kiosk.face.patch import cut_patch
from kiosk.face.pose import Pose
from kiosk.face.register import Fit, Registrar
from kiosk.face.surface import HEIGHT_LIMIT_MM, Surface, merge
from kiosk.graphs import ModelFolder
from kiosk.simulation.dress import Style
from kiosk.simulation.expressions import UNRULY
from kiosk.simulation.head_model import HeadModel
from kiosk.simulation.mesh import Mesh
from kiosk.simulation.raster import render
from kiosk.simulation.sensors import Profile
from kiosk.simulation.sessions import Setting, Visit
from kiosk.training.reference import exact_distances
from kiosk.training.world import FIRST_PERSON, Table, draw_sensor, packed, stacked, studio

KIN_SIZE, VISITS = 48, 4
_FIRST_KIN = 1000  # benchmarks and the calibration use smaller numbers
_TRIES = 4 * VISITS
_DRESS_ALIKE, _LINGERING = 0.25, 0.04  # of the groups
_CROPPED = 0.7  # of the groups at a time-of-flight kiosk, whose wide view puts heads far from its axis
# At equal odds, sharp views of bare faces make far fewer false matches than the rest. They are trained to score higher.
_CREDIT = (1.5, 2.2), (0.8, 0)  # blur in mm, and nats for each capture

_finder = cache(lambda folder: FaceFinder(ModelFolder(folder)))


def fused(folder: Path, visit: Visit) -> Surface | None:
    """What the matcher would be given of that visit."""
    faces = [seen.face for seen in _finder(folder).track(visit.capture.frames) if seen.face and seen.usable]
    return merge([face.surface for face in faces], [face.pose for face in faces]) if faces else None


def _exact_heights(model: HeadModel, registrar: Registrar, head: np.ndarray) -> np.ndarray:
    """A neutral head with no sensor's faults, in the pose on which registration settles."""
    camera, truth = Camera(400, 400, 80, 85), Pose.facing(np.array([0, 0, 600]), np.zeros(3))
    mesh = Mesh(head, model.triangles, np.zeros(len(head), np.uint8)).placed(truth)
    pose = registrar.fit(cut_patch(RangeImage(render([mesh], camera, (170, 160))[0], camera), truth), Fit(truth)).pose
    base = np.linalg.norm(registrar.reference.points_mm - grid.rays()[0], axis=-1)
    return (exact_distances(model, pose.to_face(mesh.vertices)) - base).clip(-HEIGHT_LIMIT_MM, HEIGHT_LIMIT_MM)


def _draw_kiosk(rng: np.random.Generator) -> tuple[Profile, float]:
    """A sensor, and a distance at which it would give verdicts."""
    while True:
        profile, (distance_mm, _) = draw_sensor(rng, finest_mm=1.3, far_share=0.06)
        if rng.random() < (0.6 if profile.multipath else 0.33):
            profile = profile.filtered(rng.uniform(0.5, 1.5))
            profile = replace(profile, noise_mm=profile.noise_mm * rng.uniform(0.55, 1.1))
        if profile.sigma_mm(distance_mm) < 3 and 300 < distance_mm < 3.5 * profile.focal_px:
            return profile, distance_mm


def _draw_fashion(rng: np.random.Generator) -> Style:
    """What a whole group wears. It hides much, and varies less between visits than the network would else expect."""
    if rng.random() < 0.25:
        top_mm = rng.choice([-52, 28]) + rng.normal(0, 5)
        return replace(Style.draw(rng), dark_mm=(top_mm, top_mm + rng.uniform(20, 38)))
    fringe, long_hair, beard, glasses = (rng.random(4) < 0.7).tolist()
    return Style(rng.uniform(4, 30), fringe, long_hair, beard * rng.uniform(1, 8), glasses)


def _draw_setting(rng: np.random.Generator, kin: int, distance_mm: float, fashion: Style | None) -> Setting:
    return Setting(
        frames=int(rng.choice([1, 2, 4, 8], p=[0.44, 0.04, 0.48, 0.04])),
        population="kindred",
        kin=kin,
        expression=UNRULY if rng.random() < 0.2 else None,
        turn_deg=float(rng.choice([10, 20, 20, 35])),
        sway_deg=float(rng.choice([0.3, 1, 1, 2, 5, 12])),
        distance_mm=(0.8 * distance_mm, 1.2 * distance_mm),
        window_mm=130,
        bystanders=0,
        style=fashion or Style.draw(rng),  # never a person's own, or the network learns to know people by their hair
    )


def draw_relative(head_model: Path, folder: Path, seed: int, number: int) -> list[Table]:
    """One person's visits. Three groups in four share a kiosk, and the rest meet another sensor at each visit."""
    group, person = number // KIN_SIZE, (5 + seed) * FIRST_PERSON + number
    shared, rng = np.random.default_rng([seed, 18, group]), np.random.default_rng([seed, 19, number])
    kin, kiosk, roaming = _FIRST_KIN + seed * FIRST_PERSON + group, _draw_kiosk(shared), shared.random() < 0.25
    fashion = _draw_fashion(shared) if shared.random() < _DRESS_ALIKE else None
    lingering = shared.random() < _LINGERING  # as at an enrolment, or an attempt's last try
    cropped = kiosk[0].multipath and not roaming and shared.random() < _CROPPED
    off_axis = tuple(shared.uniform(-1, 1, 2) * [0.1, 0.36]) if cropped else None
    visits: list[Table] = []
    for attempt in range(_TRIES):
        profile, distance_mm = _draw_kiosk(rng) if roaming else kiosk
        setting = replace(_draw_setting(rng, kin, distance_mm, fashion), off_axis=off_axis)
        if lingering and rng.random() < 0.75:
            setting = replace(setting, frames=int(rng.choice([8, 12, 16])), sway_deg=rng.uniform(1, 8))
        if surface := fused(folder, studio(head_model).visit(person, attempt, profile, setting)):
            blur_mm = np.hypot(profile.blur_px, 0.6) * surface.pixel_mm
            credit = 0 if fashion or profile.multipath else np.interp(blur_mm, *_CREDIT)
            visits.append({**packed(surface), "blur_mm": np.array(blur_mm, "f4"), "credit": np.array(credit, "f4")})
        if len(visits) == VISITS:
            break
    else:
        return []
    head = studio(head_model).person(person, "kindred", kin)[0]
    exact = _exact_heights(studio(head_model).model, _finder(folder).registrar, head)
    return [{**stacked(visits), "exact": exact.astype(np.float16), "group": np.array(group)}]
