"""What people read. It prints what `analysis` found, and holds no statistics."""
