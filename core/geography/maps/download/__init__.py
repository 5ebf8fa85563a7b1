"""Finds a region's maps on the web, with one file for each source."""
