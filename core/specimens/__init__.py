"""Specimen records as they are read from a table, and which of them are evidence."""
