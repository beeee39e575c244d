"""The review corpus in Dagster: assets, resources, checks, the sensor and the schedule."""
