"""Zeros after the data: they are made up on the way in, and dropped on the way out."""

from dataclasses import dataclass

from clbench.fft.model.operations.operation import Access, AccessSite, LineOperation


@dataclass(frozen=True)
class PadLine(LineOperation):
    """For a transform in one pass. Only the line's own points are moved."""


@dataclass(frozen=True)
class PadAxis(Access):
    """For a transform in several passes, whose lines each take a share of the padding."""

    length: int

    def load(self, site: AccessSite) -> str:
        return f"return at < {self.length} ? LOAD(signal, from, ahead) : ZERO;"

    def store(self, site: AccessSite) -> str:
        return f"if (at < {self.length}) STORE(signal, from, ahead, z);"

    def is_uniform(self, site: AccessSite) -> str:
        return f"at + SPAN < {self.length} || at >= {self.length}"
