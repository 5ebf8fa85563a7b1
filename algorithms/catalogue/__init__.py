"""One algorithm a file. The provider registers every one that it finds here."""
