"""Writes the VM's recordings of simulated people into the folder given."""

import sys
from pathlib import Path

from kiosk.capture.native import write_frame
from kiosk.simulation import stage

RECORDINGS = {"ada": ("ada", 12), "ada-later": ("ada", 4), "ben": ("ben", 4)}

for seed, (name, (who, frames)) in enumerate(RECORDINGS.items()):
    folder = Path(sys.argv[1], name)
    folder.mkdir(exist_ok=True)
    for number, frame in enumerate(stage.capture(who, seed, frames, turning=name == "ada").frames):
        write_frame(folder / f"{number:03}.png", frame)
