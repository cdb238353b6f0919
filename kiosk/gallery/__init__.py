"""People, keys and the audit trail, encrypted on disk. Start at `gallery.Gallery`. Faces are opaque bytes here."""
