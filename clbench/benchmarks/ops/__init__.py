"""The benchmark of complex-array operations."""
