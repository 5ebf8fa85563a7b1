"""Georeferences whole descriptions, and checks coordinates."""
