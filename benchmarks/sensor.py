"""From a camera's recovery to the first frame, for each fault that is seen in the field.

    python -m benchmarks.sensor

The camera is the RealSense SDK's software device, in the real capture process under the default supervision. Each
fault is held for a moment, which is the worst case for a hang, and then long enough to be acted on.
"""

import tempfile
import time
from pathlib import Path

from kiosk.capture.supervisor import Patience
from tests.capture.bench import Bench

FAULTS = ("hang", "stop hangs", "crash", "unplugged", "silent", "zero scale")
HOLDS_S = (0.2, 4.5, 9.0)


def resumes_s(bench: Bench, fault: str, hold_s: float) -> float:
    bench.be(fault)
    time.sleep(hold_s)
    started = time.monotonic()
    bench.recovers()
    return time.monotonic() - started


def main() -> None:
    print("| Fault | Longest time to resume |\n|---|---|")
    for fault in FAULTS:
        with tempfile.TemporaryDirectory() as folder, Bench(Path(folder, "condition"), Patience()).be("well") as bench:
            bench.recovers()
            print(f"| {fault} | {max(resumes_s(bench, fault, hold_s) for hold_s in HOLDS_S):.1f} s |", flush=True)


if __name__ == "__main__":
    main()
