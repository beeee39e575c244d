"""The training record: its schema, and how one is made from a run."""
