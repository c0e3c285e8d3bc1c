"""Sweeps and transfers across the ranks of an MPI job."""
