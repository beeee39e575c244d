"""Which runs get into a build, an export or a report, and why each of the others does not."""
