"""From a mesh or a cloud, in any unit and facing either way, to the range image that a sensor would have made."""
