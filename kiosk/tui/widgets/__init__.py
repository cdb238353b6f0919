"""Widgets that both the public screen and the admin console draw with."""
