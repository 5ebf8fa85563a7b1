"""The words that labels use, and how names are compared."""
