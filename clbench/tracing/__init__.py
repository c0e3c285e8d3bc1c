"""`clbench trace`: run a program, and turn the FFT calls that it makes into a workload."""
