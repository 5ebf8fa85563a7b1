"""Divides a large job by region, for one process or for several."""
