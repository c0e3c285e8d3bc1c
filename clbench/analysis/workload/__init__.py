"""The verdict on a whole workload, from result files alone."""
