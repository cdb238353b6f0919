"""Reruns the studies of Ekenel and of Cook, and prints each table beside the paper's FRGC figures."""

import argparse
import os
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = "1"  # each core runs its own process


def main() -> None:
    from benchmarks.studies import cook, corpus, ekenel, shipped
    from kiosk.cli.datasets import positive
    from kiosk.errors import KioskError

    parts = {"shipped": shipped.run, "ekenel": ekenel.run, "cook": cook.run}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.studies", description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--people", type=positive, default=109, help="to simulate; Ekenel has 109")
    recorded = parser.add_argument_group("recorded scans, in place of simulated ones")
    recorded.add_argument("--data", type=Path, metavar="DIR", help="FRGC, or a data set over its three semesters")
    recorded.add_argument("--dates", type=Path, metavar="FILE", help="capture,date rows, if no folder names them")
    recorded.add_argument("--landmarks", type=Path, metavar="FILE", help="true ones, as `kiosk simulate` writes them")
    recorded.add_argument("--expressions", type=Path, metavar="FILE", help="capture,neutral|mild|severe rows")
    given = parser.parse_args()
    if not given.data and (given.dates or given.landmarks or given.expressions):
        parser.error("--dates, --landmarks and --expressions describe --data")
    if given.people < corpus.LEAST_PEOPLE:
        parser.error(f"--people: at least {corpus.LEAST_PEOPLE}")
    try:
        if given.data:
            scans = corpus.recorded(given.data, given.dates, given.landmarks, given.expressions)
        else:
            scans = corpus.simulated(given.people)
    except (KioskError, OSError) as error:
        parser.exit(2, f"{error}\n")
    print(scans.summary)
    for name in [given.only] if given.only else parts:
        parts[name](scans)


if __name__ == "__main__":
    main()
