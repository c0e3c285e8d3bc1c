"""`run`, `advise`, `tune` and `devices`, and their options. The commands call these."""
