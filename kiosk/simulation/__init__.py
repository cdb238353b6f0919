"""Simulated people, scenes and sensors, for training, tests and the demo."""
