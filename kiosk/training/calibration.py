"""Sets the default matcher's threshold and scale, on simulated look-alikes seen through the whole pipeline."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from kiosk.graphs import ModelFolder
from kiosk.matching import default
from kiosk.simulation.dress import DARK_EYES, DARK_MOUTH, MUFFLED
from kiosk.simulation.sensors import PROFILES
from kiosk.simulation.sessions import Setting
from kiosk.training.export import write_model
from kiosk.training.kin import fused
from kiosk.training.world import FIRST_PERSON, Table, studio

PEOPLE = 600  # of each kin, who share one sensor and one way of standing
AIM = 5e-5  # half the promised 1 in 10,000, as kin that were not drawn can be nearly twice as bad as any that were
CONDITIONS = [
    (PROFILES["tof"], Setting(turn_deg=8)),
    (PROFILES["tof"], Setting(turn_deg=35)),
    (PROFILES["tof"], Setting(frames=4)),
    (PROFILES["d435"], Setting()),
    (PROFILES["d435"], Setting(frames=4)),
    (PROFILES["d435"], Setting(frames=8, sway_deg=10)),
    (PROFILES["d415"], Setting(frames=4)),
    (PROFILES["scanner"], Setting()),
    (PROFILES["tof"].filtered(1), Setting()),
    (PROFILES["tof"].filtered(1), Setting(frames=4)),
    # Strangers score highest on middling captures, and some kin much more than others, so those get more groups.
    *[(PROFILES["d435"], Setting(frames, turn_deg=30)) for frames in (1, 4)],
    *[(PROFILES[name], Setting(style=MUFFLED, turn_deg=30)) for name in ("scanner", "d415", "d435", "tof")],
    (PROFILES["d435"], Setting(frames=4, style=MUFFLED)),
    *[(PROFILES["tof"], Setting(style=style, turn_deg=15)) for style in (DARK_EYES, DARK_MOUTH)],
    *[(PROFILES["d415"], Setting(frames=4, style=style)) for style in (DARK_EYES, DARK_MOUTH)],
    (PROFILES["d435"], Setting(frames=12, sway_deg=3)),  # an attempt's last try
    *[(PROFILES["tof"].filtered(1), Setting(turn_deg=turn, off_axis=(0.05, -0.3))) for turn in (8, 30)],
    (PROFILES["d415"], Setting(frames=4, turn_deg=8)),
    (PROFILES["d415"], Setting()),
    (PROFILES["d415"].filtered(2.5), Setting(turn_deg=12)),
]

_graph = cache(lambda folder: ModelFolder(folder).graph(default.GRAPH))


def draw_lookalike(head_model: Path, folder: Path, seed: int, number: int) -> list[Table]:
    kin = number // PEOPLE
    profile, setting = CONDITIONS[kin]
    setting = replace(setting, population="lookalike", kin=100 + kin, bystanders=0, window_mm=140)
    visit = studio(head_model).visit(3 * FIRST_PERSON + number, seed, profile, setting)
    surface = fused(folder, visit)
    return [{"template": default.embed(_graph(folder), surface), "kin": np.array(kin)}] if surface else []


def _passed_by(share: float, scores: np.ndarray) -> float:
    """The score that this share reaches. In an exponential tail, it is the mean of e times as many top scores.

    That mean varies less than the quantile, which rests on a handful of pairs.
    """
    return float(np.sort(scores)[-max(1, round(np.e * share * len(scores))) :].mean())


def calibrate(lookalikes: Table, folder: Path) -> None:
    """The threshold is the strictest that any condition asks for.

    A decade is the last one before it. The tail steepens as scores near their ceiling, so later ones are shorter.
    """
    tails = []
    for kin in range(len(CONDITIONS)):
        group = lookalikes["template"][lookalikes["kin"] == kin]
        nats = default.nats(group, group)[np.triu_indices(len(group), 1)]
        tails.append([_passed_by(share, nats) for share in (10 * AIM, AIM)])
    decade_before, threshold = np.max(tails, axis=0)
    values = {"nats_at_threshold": threshold, "nats_per_decade": threshold - decade_before}
    content = json.dumps({name: round(float(value), 2) for name, value in values.items()})
    write_model(folder, default.CALIBRATION, content.encode() + b"\n")
