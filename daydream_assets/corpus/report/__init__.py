"""One page about an archive: how its reviewers did, where its runs went, and whether the reward predicts outcomes."""
