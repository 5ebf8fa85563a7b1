"""From whole descriptions to coordinates, and checks of coordinates against their descriptions."""
