"""Gazetteers, their sources, and the land survey."""
