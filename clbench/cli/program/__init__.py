"""The commands that start from a user's own program: `trace` and `workload`."""
