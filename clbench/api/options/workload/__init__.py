"""The options of `workload`, and the reader of its file."""
