"""What only PyTorch has: gradients, lazy conjugates, and tensors on the host."""

import re
from pathlib import Path

import numpy as np
import pytest
import scipy.fft
import scipy.signal

from clbench import InputError, UnsupportedError
from clbench import fft as F

torch = pytest.importorskip("torch")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def noise(request):
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs an NVIDIA GPU")
    torch.manual_seed(0)
    return lambda *shape, dtype=torch.float64: torch.randn(shape, dtype=dtype, device=request.param)


@pytest.mark.parametrize(
    ("name", "is_complex", "options"),
    [
        ("fft", True, {}),
        ("ifft", False, {"n": 6, "norm": "ortho"}),
        ("fftn", True, {"s": (2, 5), "norm": "forward"}),
        ("rfft", False, {}),
        ("ihfft2", False, {"s": (4, 3)}),
        ("irfft", True, {"n": 5}),
        ("irfftn", True, {"axes": (1, 0)}),
        ("hfft", True, {"n": 10}),
        ("dct", False, {"type": 1}),
        ("dctn", False, {"s": (4, 3)}),
        ("idct", True, {"norm": "ortho"}),
        ("dst", False, {"norm": "ortho", "orthogonalize": False}),
        ("idstn", False, {"type": 4}),
        ("dst", False, {"type": 3, "axis": 0}),
        ("fftshift", True, {}),
    ],
)
def test_gradients_are_right(noise, name, is_complex, options):
    x = noise(3, 4, dtype=torch.complex128 if is_complex else torch.float64).requires_grad_()

    def call(x):
        return getattr(F, name)(x, **options)

    assert torch.equal(call(x).detach(), call(x.detach()))
    assert torch.autograd.gradcheck(call, x, check_forward_ad=True)
    assert torch.autograd.gradgradcheck(call, x, fast_mode=True)


def test_a_gradient_is_never_dropped(noise):
    x, y = noise(40).requires_grad_(), noise(40)
    for call in (
        lambda: F.fftconvolve(y, x),
        lambda: F.welch(x, nperseg=8),
        lambda: F.stft(y, window=x[:8], nperseg=8),
        lambda: F.dct(x, out=y),
        lambda: F.dct(y, out=x),
    ):
        with pytest.raises(InputError, match="needs a gradient"):
            call()
    with torch.autograd.forward_ad.dual_level(), pytest.raises(InputError, match="gradient"):
        F.fftconvolve(torch.autograd.forward_ad.make_dual(y, y), y)
    with torch.no_grad():
        assert F.fftconvolve(y, x).shape == (79,)
    # Autograd must learn that a tensor which it has saved was overwritten.
    product = (x * y).sum()
    F.dct(y, out=y)
    with pytest.raises(RuntimeError, match="inplace"):
        product.backward()


def test_a_lazy_conjugate_counts(noise):
    x = noise(3, 8, dtype=torch.complex128)
    torch.testing.assert_close(F.fft(x.conj()), torch.fft.fft(x.conj()))
    torch.testing.assert_close(F.rfft(x.conj().imag), torch.fft.rfft(-x.imag))
    with pytest.raises(InputError, match="lazily conjugated"):
        F.fft(x, out=x.conj())


def test_results_are_tensors_where_the_input_is(noise):
    x = noise(3, 40)
    data = x.numpy(force=True)
    for found, expected in (
        (F.dct(x.T, axis=0), scipy.fft.dct(data.T, axis=0)),
        (F.fftconvolve(x, x[:1]), scipy.signal.fftconvolve(data, data[:1])),
        (F.welch(x, nperseg=8)[1], scipy.signal.welch(data, nperseg=8)[1]),
        (F.ifftshift(x), scipy.fft.ifftshift(data)),
    ):
        assert found.device == x.device
        np.testing.assert_allclose(found.numpy(force=True), expected, atol=1e-12)
    with torch.inference_mode():
        y = x.clone()
        np.testing.assert_allclose(F.dct(y, out=y).numpy(force=True), scipy.fft.dct(data))
    with pytest.raises(UnsupportedError, match="bfloat16"):
        F.fft(x.bfloat16())


@pytest.mark.gpu
def test_the_guide_s_program_runs():
    if not torch.cuda.is_available():
        pytest.skip("needs an NVIDIA GPU")
    guide = Path(__file__).parents[2] / "docs" / "guides" / "use-the-fft-from-python.md"
    (program,) = re.findall(r'(?s)```python title="needs a card"\n(.*?)```', guide.read_text())
    exec(program, {})
