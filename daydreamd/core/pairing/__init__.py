"""Choosing the pairs of notes that are worth asking about."""

from daydreamd.core.pairing.choice import about

__all__ = ["about"]
