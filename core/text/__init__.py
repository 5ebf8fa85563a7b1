"""From descriptions to mentions of places."""
