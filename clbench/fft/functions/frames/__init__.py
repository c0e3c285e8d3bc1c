"""Frames of streams: the plan `Spectrogram`, and the functions of `scipy.signal`."""
