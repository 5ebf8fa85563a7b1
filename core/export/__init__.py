"""Gives the user's table back, with the estimates, findings and decisions in it."""
