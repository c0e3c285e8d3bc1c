"""Multiplication by a real constant."""

from dataclasses import dataclass

from clbench.fft.model.operations.operation import Map


@dataclass(frozen=True)
class Scale(Map):
    factor: float

    def of(self, z: str) -> str:
        return f"scaled(R({self.factor:.17e}), {z})"


def scaling(factor: float) -> tuple[Scale, ...]:
    return () if factor == 1 else (Scale(factor),)
