"""The ranked georeferencer: proposes positions, ranks them, and decides."""
