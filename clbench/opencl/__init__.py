"""Devices, programs, and complex arrays in three layouts."""
