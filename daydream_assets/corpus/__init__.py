"""Training records: which runs get one, what it holds, and the files that they go to."""
