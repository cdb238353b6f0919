"""The one process that owns the sensor and the gallery, its protocol, and the clients that speak it."""
