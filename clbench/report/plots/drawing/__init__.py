"""Draws the descriptions with Matplotlib, for files and notebooks."""
