"""Cuts a description into its relations and names."""
