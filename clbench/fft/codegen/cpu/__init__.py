"""The CPU family. A work-item holds a tile, with one line in each lane of its vectors."""
