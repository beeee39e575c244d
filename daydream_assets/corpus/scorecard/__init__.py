"""What became of each reviewer's findings, and which reviewers can be told apart."""
