"""The page that the owner reads, and the ticks that they leave on it."""
