"""The decisions file and the result file, in each of their formats."""
