"""One page about an archive: where its runs went, how they ended, and whether the reward predicts that."""
