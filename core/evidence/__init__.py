"""How likely a position is, given what a label says. One file for each kind of evidence."""
