"""Range images, and the files and sensors that they come from."""
