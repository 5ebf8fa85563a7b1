"""The published gazetteers, one a file: where each is, and how its files become one plain table."""
