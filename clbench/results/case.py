"""A case: everything that defines one measurement, apart from the device."""

from dataclasses import dataclass, replace

Params = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Case:
    """Hashable, and itself the canonical key for resume, load and compare.

    Fields that do not apply to a benchmark are empty.
    """

    benchmark: str
    operation: str
    backend: str
    shape: tuple[int, ...]
    batch: int | None = None  # None is automatic; the record holds the batch that ran
    transform: str = ""
    direction: str = ""
    precision: str = ""
    layout: str = ""
    placement: str = ""
    params: Params = ()  # all else that defines the case; defaults are left out

    def __post_init__(self) -> None:
        object.__setattr__(self, "params", tuple(sorted(self.params)))

    @property
    def shape_text(self) -> str:
        return "x".join(map(str, self.shape))

    @property
    def params_text(self) -> str:
        return " ".join(f"{name}={value}" for name, value in self.params)

    def param(self, name: str, default: str = "") -> str:
        return dict(self.params).get(name, default)

    def with_params(self, **params: str) -> "Case":
        return replace(self, params=tuple({**dict(self.params), **params}.items()))


def hop_of(text: str, points: int) -> int:
    """The parameter `hop` is a number of samples, or a share of the frame like `25%`."""
    return max(1, round(points * float(text[:-1]) / 100)) if text.endswith("%") else int(text)
