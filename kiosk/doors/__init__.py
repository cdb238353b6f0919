"""Card readers, the relay, OSDP and MQTT. Each is a process of its own, and a client of the daemon."""
