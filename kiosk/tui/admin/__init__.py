"""`kiosk admin`: the console. The daemon checks every value and every right; this only asks and shows."""
