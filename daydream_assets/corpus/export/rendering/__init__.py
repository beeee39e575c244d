"""Turning one reviewed commit into rows. Nothing here depends on another commit."""
