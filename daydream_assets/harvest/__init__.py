"""Gathers and caches the evidence of what became of each review. The only code that reaches GitHub or a remote."""
