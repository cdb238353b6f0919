"""The messages between the daemon and its clients, one module per subject. `docs/protocol.md` describes them."""
