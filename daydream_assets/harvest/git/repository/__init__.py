"""Fetching and reading a git repository. Nothing here knows what a review is."""
