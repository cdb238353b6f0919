"""The whole appliance on the simulated sensor, with throw-away state."""
