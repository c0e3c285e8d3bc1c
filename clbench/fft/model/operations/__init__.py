"""What a pass does to its points on the way in and out, where several solvers use it."""
