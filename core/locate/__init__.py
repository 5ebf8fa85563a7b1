"""From mentions to the positions of places."""
