"""The inverse of a real image as a packed one of half the width, rows first.

Point (j, k) of that is made of points (j, k) and (-j, -k) of the spectrum. Its columns are then
aligned and lie in the output, where those of the spectrum are not and would need scratch.
"""

from dataclasses import replace

from clbench.fft.model.operations.arithmetic import Conjugate
from clbench.fft.model.passes import Digit, Memory, Pass, Side
from clbench.fft.model.transforms import FourierProblem
from clbench.fft.planning.factors import has_butterflies
from clbench.fft.planning.planner import Offers, Planner
from clbench.fft.planning.solvers.axes import real_axis
from clbench.fft.planning.solvers.real_even import PackEvenSpectrum, packed_samples


def rows_first(problem: FourierProblem, passes: int, planner: Planner) -> Offers:
    rank = len(problem.shape)
    if problem.transform != "c2r" or problem.in_place or problem.axes != (rank - 2, rank - 1):
        return
    if problem.view("dst"):  # its columns could not lie in the output
        return
    height, width = problem.shape[-2:]
    if (
        height == 1
        or width % 2
        or width < planner.knobs.rows_first_from
        or not has_butterflies(width)
    ):
        return
    axis, n = real_axis(problem, "src"), width // 2
    images, samples = axis.signals // height, packed_samples(axis)
    spectrum = axis.spectrum.then(PackEvenSpectrum(n, height))
    order = (Digit(height, signal=1, zigzag=True),)
    rows = planner.solve(Pass(n, images, 1, spectrum, Side(samples.memory), order))
    image = Memory("dst", "interleaved", images, height)
    result = replace(samples, memory=image).then(Conjugate())
    if rows and (columns := planner.solve(Pass(height, images, n, Side(image), result))):
        yield rows + columns
