"""Evidence in; each finding's outcome, the reward and the prior out."""
