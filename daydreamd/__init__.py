"""Looks for the connections that you missed between your notes."""
