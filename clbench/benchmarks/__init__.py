"""What each benchmark runs, its FLOPs and bytes, and its right answer."""
