"""Checks of an installed kiosk, each with its fix."""
