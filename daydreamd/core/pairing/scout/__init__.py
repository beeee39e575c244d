"""Pairs chosen by a model, which reads a line about each of hundreds of notes at once."""
