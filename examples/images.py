"""Aligns the shaken frames of a film, and sharpens each by Wiener deconvolution."""

import sys

import numpy as np
from skimage import data, img_as_float32, registration, restoration

frames = int(sys.argv[1]) if sys.argv[1:] else 500
rng = np.random.default_rng(0)
scene = np.tile(img_as_float32(data.camera()), (2, 2))[:1000, :1000]
blur = np.full((5, 5), 1 / 25, np.float32)

errors, contrast = 0, 0.0
for _ in range(frames):
    shake = rng.integers(-20, 20, 2)
    frame = np.roll(scene, shake, (0, 1))
    shift = registration.phase_cross_correlation(scene, frame, normalization=None)[0]
    errors += not np.array_equal(shift, -shake)
    contrast += restoration.wiener(frame, blur, 0.1).std()
print(errors, f"{contrast / frames:.4g}")
