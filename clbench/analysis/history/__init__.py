"""Runs over time: where their speed changed for good, why, and whether the newest is slower."""
