"""Examples for the inspector: registered surfaces of people, fakes, objects and failed fits."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from kiosk.face import scout
from kiosk.face.inspector import Kind
from kiosk.face.patch import cut_patch
from kiosk.face.reference import Reference
from kiosk.face.register import Fit, Registrar
from kiosk.face.surface import Surface
from kiosk.graphs import ModelFolder
from kiosk.simulation.props import OBJECTS, SPOOFS
from kiosk.simulation.sessions import Setting
from kiosk.training.world import FIRST_PERSON, Table, draw_sensor, packed, studio

UNSURE = -1  # a fit that is neither good nor clearly failed
_GOOD_FIT_MM, _FAILED_FIT_MM = 8, 14


@cache
def _registrar(folder: Path) -> Registrar:
    return Registrar(Reference.load(ModelFolder(folder)))


@cache
def _scout(folder: Path) -> scout.Scout:
    return scout.Scout(ModelFolder(folder).graph(scout.FILE), least_logit=-4)


def _setting(rng: np.random.Generator) -> tuple[Setting, Kind]:
    setting = Setting(population=str(rng.choice(["wide", "wide", "ict"])), window_mm=135, bystanders=0, hands=0.08)
    setting = replace(
        setting, turn_deg=float(rng.choice([10, 22, 35, 48])), sway_deg=float(rng.choice([0.3, 1, 2, 5, 12]))
    )
    luck = rng.random()
    if luck < 0.1:
        prop = str(rng.choice([*SPOOFS[:4], "ball", "bent_print", *OBJECTS]))
        return replace(setting, prop=prop, frames=2), Kind.NOT_A_FACE
    if luck < 0.19:
        return replace(setting, prop="print_with_nose", frames=2), Kind.FAKE
    if luck < 0.22:
        return replace(setting, covered=True), Kind.COVERED
    return replace(setting, frames=int(rng.choice([1, 2, 3], p=[0.6, 0.04, 0.36]))), Kind.LIVE


def _row(noise_mm: float, surface: Surface, label: int, landmarks_mm: np.ndarray) -> Table:
    return {
        **packed(surface),
        "kind": np.array(label),
        "noise_mm": np.array(noise_mm, np.float32),
        "landmarks": landmarks_mm.astype(np.float32),
    }


def draw_surfaces(head_model: Path, folder: Path, seed: int, number: int) -> list[Table]:
    """One visit: a row for each frame."""
    rng, registrar = np.random.default_rng([seed, 13, number]), _registrar(folder)
    profile, distance_mm = draw_sensor(rng, finest_mm=1.2, far_share=0.14)
    setting, kind = _setting(rng)
    person = 2 * FIRST_PERSON + number // 2
    visit = studio(head_model).visit(person, seed * 10**6 + number, profile, replace(setting, distance_mm=distance_mm))
    noise_mm = profile.sigma_mm(distance_mm[0])

    rows = []
    for frame, truth in zip(visit.capture.frames, visit.poses, strict=True):
        astray = rng.random() < (0.05 if kind == Kind.LIVE else 0.5 * (kind == Kind.NOT_A_FACE))
        start = truth.moved(rng.normal(0, 0.3 if astray else 0.08, 3), rng.normal(0, [32, 40, 12] if astray else 3, 3))
        patch = cut_patch(frame, start)
        pose = registrar.fit(patch, Fit(start)).pose
        surface, marks = registrar.surface(patch, pose), registrar.reference.landmarks_mm
        error_mm = np.linalg.norm(pose.to_camera(marks) - truth.to_camera(marks), axis=1).mean() - noise_mm
        label = int(kind)
        if kind == Kind.LIVE and error_mm > _GOOD_FIT_MM:
            label = Kind.NOT_A_FACE if error_mm > _FAILED_FIT_MM else UNSURE
        rows.append(_row(noise_mm, surface, label, pose.to_face(truth.to_camera(visit.landmarks_mm))))
    return rows


def draw_decoys(head_model: Path, folder: Path, seed: int, number: int) -> list[Table]:
    """Whatever the scout likes best in a scene that has no face in it."""
    rng, registrar = np.random.default_rng([seed, 17, number]), _registrar(folder)
    profile, distance_mm = draw_sensor(rng, finest_mm=2, far_share=0.75)
    prop = str(rng.choice([*OBJECTS, "ball", *["clutter", "heap"] * 3]))
    setting = Setting(distance_mm=distance_mm, turn_deg=50, window_mm=330, bystanders=0, prop=prop)
    visit = studio(head_model).visit(4 * FIRST_PERSON + number // 50, seed * 10**6 + number, profile, setting)
    frame = visit.capture.frames[0]
    found = [one for slab in _scout(folder).candidates(frame) for one in slab]
    rows = []
    for candidate in sorted(found, key=lambda one: -one.logit)[:3]:
        patch = cut_patch(frame, candidate.pose)
        surface = registrar.surface(patch, registrar.fit(patch, Fit(candidate.pose)).pose)
        marks = registrar.reference.landmarks_mm
        rows.append(_row(profile.sigma_mm(candidate.pose.origin_mm[2]), surface, Kind.NOT_A_FACE, marks))
    return rows
