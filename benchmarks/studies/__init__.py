"""The studies of both papers, on simulated scans or on FRGC: `python -m benchmarks.studies`."""
