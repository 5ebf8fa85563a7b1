"""What is learned from the reference records."""
