"""The built-in FFT."""
