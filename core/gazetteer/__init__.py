"""Gazetteer tables and their index."""
