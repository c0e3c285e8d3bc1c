"""What particular drivers need. No other folder recognizes a driver or a vendor by name."""
