"""`kiosk demo` in a terminal: the real screens, with a guide who sends simulated people to the sensor."""
