"""The public screen and the admin console: two Textual clients of the daemon."""
