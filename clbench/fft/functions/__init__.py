"""What users call. Its arguments become a problem, once."""
