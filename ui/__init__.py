"""The review dock, its map tools and the other widgets."""
