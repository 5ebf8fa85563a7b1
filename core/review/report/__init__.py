"""The page that tells a manager how far a review has come."""
