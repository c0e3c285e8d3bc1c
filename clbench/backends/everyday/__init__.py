"""The libraries that have functions and no plans. Each is timed by the call that people write."""
