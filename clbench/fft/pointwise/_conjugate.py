"""An inverse transform is a forward one between two conjugations."""

from dataclasses import dataclass

from clbench.fft.pointwise._operation import Map


@dataclass(frozen=True)
class Conjugate(Map):
    def of(self, z: str) -> str:
        return f"conjugate({z})"
