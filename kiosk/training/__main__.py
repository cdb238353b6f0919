"""Rebuilds every model from a seed: `python -m kiosk.training --head-model PATH --into models`."""

import argparse
import os
import tempfile
from functools import partial
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = "1"  # each core runs its own process

SCENES, DECOYS, VISITS, KIN = 16_000, 9_000, 36_000, 1_700
SCOUT_STEPS, INSPECTOR_STEPS, EMBEDDER_STEPS = 7_000, 10_000, 30_000


def rebuild(head_model: Path, folder: Path, seed: int, share: float, scratch: Path) -> None:
    import torch

    from kiosk.training import calibration
    from kiosk.training.embedder import train_embedder
    from kiosk.training.inspector import train_inspector
    from kiosk.training.kin import KIN_SIZE, draw_relative
    from kiosk.training.papers.shipped import fit_shipped
    from kiosk.training.reference import build_reference
    from kiosk.training.scenes import draw_scene
    from kiosk.training.scout import train_scout
    from kiosk.training.surfaces import draw_decoys, draw_surfaces
    from kiosk.training.world import joined, studio, tabulate

    def part(count: int) -> int:
        return max(1, round(count * share))

    torch.set_flush_denormal(True)
    build_reference(studio(head_model).model, folder, seed)
    scenes = tabulate(partial(draw_scene, head_model, seed), part(SCENES), scratch / "scenes")
    train_scout(scenes, folder, seed, part(SCOUT_STEPS))
    surfaces = tabulate(partial(draw_surfaces, head_model, folder, seed), part(VISITS), scratch / "surfaces")
    decoys = tabulate(partial(draw_decoys, head_model, folder, seed), part(DECOYS), scratch / "decoys")
    train_inspector(joined([surfaces, decoys]), folder, seed, part(INSPECTOR_STEPS))
    draw = partial(draw_relative, head_model, folder, seed)
    train_embedder(tabulate(draw, part(KIN) * KIN_SIZE, scratch / "relatives"), folder, seed, part(EMBEDDER_STEPS))
    draw = partial(calibration.draw_lookalike, head_model, folder, seed)
    calibration.calibrate(tabulate(draw, calibration.PEOPLE * len(calibration.CONDITIONS), scratch / "kin"), folder)
    fit_shipped(folder, head_model, seed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--head-model", type=Path, required=True, help="an ICT-FaceKit checkout, or its .npz")
    parser.add_argument("--into", type=Path, required=True, help="the model folder to write")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--share", type=float, default=1, help="of the examples and steps; 0.1 makes a quick trial")
    arguments = parser.parse_args()
    if not arguments.head_model.exists():
        parser.error(f"{arguments.head_model}: not found; clone github.com/ICT-VGL/ICT-FaceKit and give its path")
    with tempfile.TemporaryDirectory() as scratch_dir:
        rebuild(arguments.head_model, arguments.into, arguments.seed, arguments.share, Path(scratch_dir))
