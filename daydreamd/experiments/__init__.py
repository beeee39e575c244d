"""Experiments: arms choose the units, and the engine of a night takes it from there."""
