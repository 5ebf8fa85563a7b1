"""Positions as people write them: one reader for cells, columns and descriptions, which starts in `finding.py`."""
