"""Roads, waterways, areas and terrain."""
