"""The GPU family. A work-group holds a tile of lines in its registers."""
