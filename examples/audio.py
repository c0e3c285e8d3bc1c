"""Adds a room's reverberation to clips of stereo audio, and measures their spectra."""

import sys

import numpy as np
from scipy import signal

RATE = 48_000
clips = int(sys.argv[1]) if sys.argv[1:] else 300
rng = np.random.default_rng(0)
seconds = np.arange(10 * RATE) / RATE
room = (rng.standard_normal((2, RATE)) * np.exp(-7 * seconds[:RATE])).astype(np.float32)
dry = np.stack([signal.chirp(seconds, f, 10, 8 * f) for f in (220, 330)]).astype(np.float32)

loudness = 0.0
for clip in range(clips):
    wet = signal.fftconvolve(np.roll(dry, 100 * clip, axis=1), room, mode="same", axes=1)
    band = signal.resample(wet, 10 * 16_000, axis=1)
    envelope = np.abs(signal.hilbert(band))
    frequencies, power = signal.welch(band, 16_000, nperseg=16_384)
    loudness += envelope.mean() + power.sum()
print(f"{loudness / clips:.4g}")
