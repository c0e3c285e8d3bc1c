"""One small adapter for each FFT library, behind one protocol."""
