"""Whether a place is listed, and how likely it is to be real."""
