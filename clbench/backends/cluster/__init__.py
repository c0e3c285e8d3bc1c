"""Libraries that have a distributed transform of their own."""
