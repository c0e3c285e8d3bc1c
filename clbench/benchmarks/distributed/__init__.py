"""`fft --distributed`: one transform that all ranks measure together."""
