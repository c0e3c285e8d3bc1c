"""Decaying turbulence in two dimensions, by a pseudo-spectral method."""

import sys

import numpy as np

N, VISCOSITY, STEP = 768, 1e-3, 1e-3
steps = int(sys.argv[1]) if sys.argv[1:] else 500
kx, ky = np.fft.fftfreq(N, 1 / N)[:, None], np.fft.rfftfreq(N, 1 / N)
k2 = np.maximum(kx**2 + ky**2, 1)
decay = np.exp(-VISCOSITY * k2 * STEP) * (k2 < (N / 3) ** 2)
derivatives = 1j * ky / k2, -1j * kx / k2, 1j * kx, 1j * ky

noise = np.random.default_rng(0).standard_normal((N, N))
vorticity = 100 * np.fft.rfft2(noise) * np.exp(-k2 / 100)
for _ in range(steps):
    u, v, along_x, along_y = (np.fft.irfft2(d * vorticity) for d in derivatives)
    vorticity = decay * (vorticity - STEP * np.fft.rfft2(u * along_x + v * along_y))
print(f"{np.fft.irfft2(vorticity).std():.6g}")
