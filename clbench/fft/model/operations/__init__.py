"""What a pass does to its points on the way in and out, one operation a file."""
