"""What cross_spectrum.cl should give. The parameters are named as in the kernel."""


def reference(x, y, gain):
    return gain * x * y.conj()
