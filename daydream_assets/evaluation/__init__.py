"""A reviewer's answers against an export: the figures of an evaluation, and a reward to train on."""
