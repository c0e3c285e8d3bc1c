"""`clbench rerun`: the sweep of a result file, on this machine."""
