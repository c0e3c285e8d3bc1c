"""Devices, programs, and complex arrays in three layouts.

Each of `drivers`, `devices`, `arrays` and `program` uses only those before it.
"""
