"""The built-in FFT, under each runtime."""
