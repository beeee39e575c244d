"""The ranking that calls no model: notes far apart in subject that share wording or a rare specific."""
