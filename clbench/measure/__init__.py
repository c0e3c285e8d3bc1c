"""Private: timers, sampling and verification. One loop measures every case."""
