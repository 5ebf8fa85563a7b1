"""What it takes to run any algorithm."""
