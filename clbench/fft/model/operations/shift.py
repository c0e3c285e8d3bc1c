"""From the positions of a transform to those of the signal or the result: see `_windows.py`."""

from dataclasses import dataclass

from clbench.fft.model.operations.operation import Access, AccessSite
from clbench.fft.planning.windows import Window


@dataclass(frozen=True)
class Shift(Access):
    """It wraps a `Stored`, which has zeros all around and drops what is stored there."""

    window: Window
    samples: bool
    mirrors = True

    @property
    def of_samples(self) -> bool:
        return self.samples

    def load(self, site: AccessSite) -> str:
        shift, period = self.window.shift, self.window.period
        found = f"LOAD{self._moved(shift)})"
        if not period:
            return f"return {found};"
        wrapped = f"LOAD{self._moved(shift + period)})"
        return (
            f"return {found} + {wrapped};" if self.samples else f"return plus({found}, {wrapped});"
        )

    def store(self, site: AccessSite) -> str:
        skip, hop = self.window.skip, self.window.hop
        store = f"STORE{self._moved(-skip)}, z);"
        # Both bounds are multiples of any number of lanes, so no vector lies across one.
        return f"if ((ucount)(at - {skip}) < {hop})\n    {store}" if hop else store

    def _moved(self, by: int) -> str:
        return f"_SAMPLE(signal, at + {by}" if self.samples else f"(signal, from + {by}, ahead"
