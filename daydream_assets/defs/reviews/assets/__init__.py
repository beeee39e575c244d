"""The review corpus's assets and their checks. Each calls one stage, and reports what it did."""
