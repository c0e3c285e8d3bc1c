"""A user's own lines of OpenCL, which `Stored` runs on each element of the input or the output."""

from dataclasses import dataclass


@dataclass(frozen=True)
class StepCode:
    """What `kernels/fft/common/steps.cl` prints as a function."""

    name: str  # `load` or `store`
    code: str
    type: str  # of `z`
    parameters: tuple[tuple[str, str], ...]  # types and names
    rank: int  # the problem's last so many axes are one of the user's signals,
    size: int  # which has so many elements
    indices: tuple[str, ...] = ()  # expressions for `index`, if the code uses it

    @property
    def in_kernel(self) -> list[tuple[str, str]]:
        """The parameters, under names that nothing else in a kernel has."""
        return [(kind, f"for_{self.name}{i}") for i, (kind, _) in enumerate(self.parameters)]

    def call(self, z: str, place: str) -> str:
        """From `cplx` to `cplx`. `place` is whether steps are on, the signal and the position."""
        rest = ", ".join([place, *(name for _, name in self.in_kernel)])
        if self.type == "real":
            return f"cplx({self.name}_step(({z}).x, {rest}), 0)"
        return f"{self.name}_step({z}, {rest})"


@dataclass(frozen=True)
class StepCall:
    step: StepCode
    signals: int  # so many of the pass's signals make one of the user's

    def of(self, z: str, element: str) -> str:
        return self.step.call(z, f"with_steps, {self._place(element)}")

    def of_vector(self, z: str, first: str) -> str:
        return f"{self.step.name}_steps(ALL_BUFFERS, {z}, {self._place(first)})"

    def _place(self, element: str) -> str:
        signal = f"(long)((ucount)signal / {self.signals})"
        return f"{signal}, {element} - {signal} * {self.step.size}"
