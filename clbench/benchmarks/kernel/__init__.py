"""The benchmark of a user's own kernel or callable."""
