"""`stft` and `spectrogram` skip their checks when a call is like an earlier one."""

from unittest import mock

import numpy as np
import pytest
import scipy.signal
from random_pipelines import noise

import clbench
from clbench import fft as F
from clbench.fft.functions.frames import signal

ROWS = noise((2, 3, 100), "f4")


def agrees(device, data, **options):
    found = F.spectrogram(clbench.to_device(device, data), **options)
    wanted = scipy.signal.spectrogram(data, **options)
    for ours, theirs in zip((*found[:2], found[2].get()), wanted, strict=True):
        assert ours.shape == theirs.shape
        assert abs(ours - theirs).max() <= 1e-5 * abs(theirs).max()
    return found


def test_each_call_has_results_of_its_own(device):
    frequencies, times, first = agrees(device, ROWS, nperseg=16)
    frequencies[:], times[:], before = 0, 0, first.get()
    with mock.patch.object(signal, "checked", side_effect=AssertionError("checked again")):
        for gain in (2, 3):
            frequencies, times, _ = agrees(device, gain * ROWS, nperseg=16)
            frequencies[:] = times[:] = 0
    assert np.array_equal(first.get(), before)


def test_a_call_that_differs_in_anything_is_not_taken_for_the_same(device):
    for _ in range(2):
        agrees(device, ROWS, nperseg=16)
        agrees(device, ROWS, nperseg=16, noverlap=5)
        agrees(device, ROWS.reshape(3, 2, 100), nperseg=16)
        agrees(device, ROWS.reshape(2, 100, 3), nperseg=16, axis=1)


def test_a_window_on_the_host_may_change_between_calls(device):
    window = np.hanning(16)
    for _ in range(2):
        agrees(device, ROWS, window=window)
        agrees(device, ROWS, window=window)
        window[3] = 2


@pytest.mark.parametrize(
    ("data", "size", "text"),
    [(ROWS[..., :16].copy(), 17, "so 16 is used"), (noise((40,), "c8"), 16, "both sides")],
)
def test_every_call_warns_at_the_line_that_made_it(device, data, size, text):
    x = clbench.to_device(device, data)
    for _ in range(2):
        with pytest.warns(UserWarning, match=text) as caught:
            F.spectrogram(x, nperseg=size)
        assert [warning.filename for warning in caught] == [__file__]
