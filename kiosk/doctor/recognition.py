"""Whether the models are intact, tell two simulated people apart on this processor, and do so fast enough."""

import time
from statistics import median

from kiosk.doctor.finding import Finding, failed, ok, warning
from kiosk.graphs import ModelFolder
from kiosk.matching.recognizer import Recognizer
from kiosk.simulation import stage

REINSTALL = "run deploy/install.sh again"
FRAME_MS = 1000 / 30
# A verdict needs four usable frames. At four a second, a fidgeting person runs out of time.
SLOWEST_FRAME_MS = 250


def models(recognizer: Recognizer) -> Finding:
    folder = ModelFolder()
    for name in folder.hashes:
        folder.read(name)
    one, other = stage.PEOPLE[:2]
    reference, same, different = (
        recognizer.encode(stage.capture(who, seed)) for seed, who in enumerate([one, one, other])
    )
    if not recognizer.compare(reference, same).accepted or recognizer.compare(reference, different).accepted:
        return failed("they give a wrong verdict on two simulated people", f"keep the door shut, and {REINSTALL}")
    return ok(f"{len(folder.hashes)} files match their hashes and pass a self-test (model {recognizer.model_id})")


def frame_time_ms(recognizer: Recognizer) -> float:
    """By the wall clock, so that heat and other programs count."""
    times_ms = []
    for frame in stage.capture(stage.PEOPLE[0], seed=0, frames=7).frames:
        started = time.perf_counter()
        recognizer.look(frame)
        times_ms.append(1000 * (time.perf_counter() - started))
    return median(times_ms)


def speed(frame_ms: float) -> Finding:
    detail = f"{frame_ms:.0f} ms to find and register a face"
    fix = "stop other programs, check the cooling and the power supply, or use a faster board"
    if frame_ms > SLOWEST_FRAME_MS:
        return failed(f"{detail}: attempts will time out", fix)
    if frame_ms > 2 * FRAME_MS:
        return warning(f"{detail}: the preview and the verdict will lag", fix)
    return ok(detail)
