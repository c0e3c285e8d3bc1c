"""Frames of streams on a device: their transforms, their averages, and the way back."""
