"""One module per family of commands. Each has `register(commands)` and imports what it needs only when run."""
