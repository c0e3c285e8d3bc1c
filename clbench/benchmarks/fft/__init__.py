"""The benchmark of FFT libraries, with its data and its reference."""
