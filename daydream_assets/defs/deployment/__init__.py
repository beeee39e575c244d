"""Where Dagster runs: an instance for one archive, or the sites of a team."""
