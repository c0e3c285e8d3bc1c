"""The kinds of transform, with the facts of each. The parser reads this, so it stays light."""

from typing import NamedTuple


class Kind(NamedTuple):
    """Result k of a Fourier transform is the sum over j of x[j] exp(-2 pi i j k / n).

    That of a cosine transform sums 2 x[j] cos(2 pi (j + sample_shift) (k + result_shift) / period),
    where a sample on an axis of symmetry counts half. A sine transform has a sine there. Both are
    thus unnormalized, as in SciPy and FFTW.
    """

    function: str  # in scipy.fft
    inverse: str  # the kind that undoes it
    real_input: bool = True
    real_output: bool = True
    type: int = 0  # of a cosine or sine transform
    sample_shift: float = 0
    result_shift: float = 0
    extra: int = 0  # half the period of a cosine or sine transform is its length plus this

    def period(self, length: int) -> int:
        """Of the sequence that the samples stand for. An unscaled round trip multiplies by it."""
        return 2 * (length + self.extra) if self.type else length


KINDS = {
    "c2c": Kind("fft", "c2c", real_input=False, real_output=False),
    "r2c": Kind("rfft", "c2r", real_output=False),
    "c2r": Kind("irfft", "r2c", real_input=False),
    "dct1": Kind("dct", "dct1", type=1, extra=-1),
    "dct2": Kind("dct", "dct3", type=2, sample_shift=0.5),
    "dct3": Kind("dct", "dct2", type=3, result_shift=0.5),
    "dct4": Kind("dct", "dct4", type=4, sample_shift=0.5, result_shift=0.5),
    "dst1": Kind("dst", "dst1", type=1, sample_shift=1, result_shift=1, extra=1),
    "dst2": Kind("dst", "dst3", type=2, sample_shift=0.5, result_shift=1),
    "dst3": Kind("dst", "dst2", type=3, sample_shift=1, result_shift=0.5),
    "dst4": Kind("dst", "dst4", type=4, sample_shift=0.5, result_shift=0.5),
}
TRANSFORMS = tuple(KINDS)
TRIGONOMETRIC = tuple(name for name, kind in KINDS.items() if kind.type)
FOURIER = tuple(name for name in KINDS if name not in TRIGONOMETRIC)
DIRECTIONS = ("forward", "inverse")
REAL_DIRECTIONS = {"r2c": "forward", "c2r": "inverse"}
