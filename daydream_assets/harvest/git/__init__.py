"""What the commits after a review did with its fix."""
