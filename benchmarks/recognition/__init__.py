"""Measures the models: `python -m benchmarks.recognition [finding] [matching] [safety] [spoofs] [real]`."""
