"""Programs for the `command:` source, whose SDKs cannot share our environment."""
