"""Reviewers' decisions, where they are stored, and the gazetteer that they add up to."""
