"""From a range image to a registered face surface. Knows nothing of people, storage or terminals."""
