"""Fits and exports everything in `models/`."""
