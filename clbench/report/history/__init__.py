"""A history of runs in words, as charts and as a page."""
