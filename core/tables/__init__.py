"""Tables in and out: their columns and cells, the readers, and the one writer."""
