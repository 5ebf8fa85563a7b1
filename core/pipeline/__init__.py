"""The jobs, end to end, and the tables that they write."""
