"""What became of a file's lines between two commits. Pure functions of text."""
