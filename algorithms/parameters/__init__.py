"""Parameters that several algorithms share, and what each run does with them."""
