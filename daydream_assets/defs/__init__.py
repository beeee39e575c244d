"""Dagster's side: thin assets over the stages, with their resources, checks, sensor and schedules."""
