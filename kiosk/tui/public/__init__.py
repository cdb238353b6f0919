"""`kiosk screen`: what the person standing at the kiosk sees. It talks only to the public socket."""
