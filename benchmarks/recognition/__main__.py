import argparse
import os
from importlib import import_module

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = "1"  # each core runs its own process
PARTS = ("finding", "matching", "safety", "spoofs", "real")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.recognition")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--share", type=float, default=1, help="of the people; less is quicker and less sure")
    arguments = parser.parse_args()
    for part in arguments.parts or PARTS:
        import_module(f"benchmarks.recognition.{part}").main(arguments.share)
