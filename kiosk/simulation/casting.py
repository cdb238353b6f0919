"""Renders the stage's people from the head model: `python -m kiosk.simulation.casting HEAD_MODEL`."""

import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from kiosk.face.pose import Pose
from kiosk.simulation import dress, props, stage
from kiosk.simulation.mesh import Mesh
from kiosk.simulation.raster import render
from kiosk.simulation.sessions import Studio, turned

_FIRST_PERSON = 7_000_000  # far from the seeds of training and of the benchmarks
_STANDING = Pose.facing(np.array([0, 0, 520]), np.zeros(3))


def render_stage(studio: Studio, folder: Path = stage.RENDERS) -> None:
    folder.mkdir(exist_ok=True)
    circle = np.radians(np.arange(0, 360, 30))
    turns = [np.zeros(3), *np.radians(np.stack([11 * np.sin(circle), 17 * np.cos(circle), 0 * circle], axis=-1))]
    for number, name in enumerate(stage.PEOPLE):
        rng = np.random.default_rng(number)
        head, style = studio.person(_FIRST_PERSON + number, "ict", 0)
        dressed = dress.dressed(studio.model, head, replace(style, fringe=False, glasses=False), rng)
        body = [mesh.placed(_STANDING) for mesh in dress.body(rng)]
        _write(
            folder / f"{name}.png",
            [[mesh.placed(turned(_STANDING, turn)) for mesh in dressed] + body for turn in turns],
        )
    held = props.prop("flat_print", studio.model, [], np.random.default_rng(1))
    _write(folder / f"{stage.PRINT}.png", [[mesh.placed(_STANDING) for mesh in held]])


def _write(path: Path, scenes: list[list[Mesh]]) -> None:
    camera = stage.PROFILE.camera.window(*stage.CORNER[::-1])
    views = np.concatenate([render(scene, camera, stage.VIEW)[0] for scene in scenes])
    cv2.imwrite(str(path), np.rint(views / stage.UNIT_MM).astype(np.uint16), [cv2.IMWRITE_PNG_COMPRESSION, 9])


if __name__ == "__main__":
    render_stage(Studio(sys.argv[1]))
