"""The algorithms, one a file, by the kind of problem that each takes."""

from clbench.fft.model.passes import ConvolvedAxis, Pass, RealAxis
from clbench.fft.model.transforms import FourierProblem, TrigonometricProblem
from clbench.fft.planning.cyclic import CyclicConvolution
from clbench.fft.planning.planner import Solver
from clbench.fft.planning.solvers.axes import axis_by_axis
from clbench.fft.planning.solvers.bluestein import bluestein
from clbench.fft.planning.solvers.convolution import convolution, convolved_image
from clbench.fft.planning.solvers.convolved_axis import convolved_axis
from clbench.fft.planning.solvers.cooley_tukey import cooley_tukey, direct
from clbench.fft.planning.solvers.gridding import gridding
from clbench.fft.planning.solvers.rader import rader
from clbench.fft.planning.solvers.real_even import packed_neighbours
from clbench.fft.planning.solvers.real_image import rows_first
from clbench.fft.planning.solvers.real_pairs import paired_signals
from clbench.fft.planning.solvers.real_split import real_split
from clbench.fft.planning.solvers.trigonometric import trigonometric

SOLVERS: dict[type, list[Solver]] = {
    FourierProblem: [rows_first, axis_by_axis],
    TrigonometricProblem: [trigonometric],
    CyclicConvolution: [convolution, convolved_image],
    ConvolvedAxis: [convolved_axis],
    RealAxis: [packed_neighbours, paired_signals, real_split, gridding],
    Pass: [direct, cooley_tukey, bluestein, rader],
}
