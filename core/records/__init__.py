"""Specimen tables: file formats, columns and coordinates."""
