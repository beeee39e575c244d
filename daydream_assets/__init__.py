"""Turns archived Daydream code reviews into labelled training corpora."""
