"""Private: one small adapter for each FFT library, behind one protocol."""
