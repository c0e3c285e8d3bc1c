"""What particular drivers need."""
