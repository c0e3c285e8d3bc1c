"""Private: devices, programs, and complex arrays in three layouts."""
