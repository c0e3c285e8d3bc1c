"""The search for faster plans of the built-in FFT."""
