"""The algorithms, each with the operations that only it uses, by the type of their problem."""

from clbench.fft.model.frames import FramesProblem
from clbench.fft.model.passes import ConvolvedAxis, Pass, RealAxis
from clbench.fft.model.transforms import FourierProblem, TrigonometricProblem
from clbench.fft.planning.cyclic import CyclicConvolution
from clbench.fft.planning.planner import Solver
from clbench.fft.planning.solvers.axes import axis_by_axis
from clbench.fft.planning.solvers.bluestein import by_bluestein
from clbench.fft.planning.solvers.convolution import convolved_axes, convolved_image
from clbench.fft.planning.solvers.convolved_axis import with_nothing_transposed
from clbench.fft.planning.solvers.cooley_tukey import by_cooley_tukey, direct
from clbench.fft.planning.solvers.frames import frames_by_fourier, frames_on_chip
from clbench.fft.planning.solvers.gridding import by_gridding
from clbench.fft.planning.solvers.rader import by_rader
from clbench.fft.planning.solvers.real_even import packed_neighbours
from clbench.fft.planning.solvers.real_image import rows_first
from clbench.fft.planning.solvers.real_pairs import paired_signals
from clbench.fft.planning.solvers.real_split import packed_columns
from clbench.fft.planning.solvers.trigonometric import by_fourier

SOLVERS: dict[type, list[Solver]] = {
    FourierProblem: [rows_first, axis_by_axis],
    FramesProblem: [frames_on_chip, frames_by_fourier],
    TrigonometricProblem: [by_fourier],
    CyclicConvolution: [convolved_axes, convolved_image],
    ConvolvedAxis: [with_nothing_transposed],
    RealAxis: [packed_neighbours, paired_signals, packed_columns, by_gridding],
    Pass: [direct, by_cooley_tukey, by_bluestein, by_rader],
}
