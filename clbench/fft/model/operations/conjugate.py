"""An inverse transform is a forward one between two conjugations."""

from dataclasses import dataclass

from clbench.fft.model.operations.operation import Access, AccessSite, Map


@dataclass(frozen=True)
class Conjugate(Map):
    def of(self, z: str) -> str:
        return f"conjugate({z})"


@dataclass(frozen=True)
class Conjugated(Access):
    """The same, on the memory's side of other accesses."""

    def load(self, site: AccessSite) -> str:
        return "return conjugate(LOAD(signal, from, ahead));"

    def store(self, site: AccessSite) -> str:
        return "STORE(signal, from, ahead, conjugate(z));"
