"""Timers, sampling and verification. One loop measures every case."""
