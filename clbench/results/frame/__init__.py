"""Results as a table: one row for each case, with its rounds merged."""
