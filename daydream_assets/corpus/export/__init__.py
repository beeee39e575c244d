"""Rows that a trainer loads as they are: one per finding, example or conversation."""
