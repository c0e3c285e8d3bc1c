"""What sets cases apart. What they share goes in a heading, and what differs on each row."""

import re
from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter

from clbench.fft.model.kinds import DIRECTIONS, TRANSFORMS
from clbench.results.frame.row import Row, grouped, lengths

Trait = Callable[[Row], str]

_PLACEMENTS = {"in": "in-place", "out": "out-of-place"}
# Of two values of one trait, the earlier is the usual one, and is listed first.
_USUAL_ORDER = (
    *("", "builtin", "builtin-cuda", "vkfft", "vkfft-cuda", "cufft", "clfft", "fftw", "mkl"),
    *("ducc", "scipy", "numpy", "torch", "cupy", "fftw-mpi"),
    *(*TRANSFORMS, *DIRECTIONS, "single", "double", "half", "interleaved", "planar", "blocked"),
    *("out-of-place", "in-place", "1D", "2D", "3D"),
)
_RANKS = {value: rank for rank, value in enumerate(_USUAL_ORDER)}
_COUNT = re.compile(r"(?<=ranks=)\d+")  # which sorts as a number

# What defines a case, besides its backend, shape and batch.
TRAITS: dict[str, Trait] = {
    "operation": lambda row: "" if row.operation == row.benchmark else row.operation,
    "transform": attrgetter("transform"),
    "direction": attrgetter("direction"),
    "precision": attrgetter("precision"),
    "layout": attrgetter("layout"),
    "placement": lambda row: _PLACEMENTS.get(row.placement, row.placement),
    "params": lambda row: params_name(row.problem_params),
}


def params_name(params: str) -> str:
    """Those of a distributed transform read `slabs, ranks=8`."""
    return re.sub(r"^distributed=(\w+)(?= ranks=)", r"\1s,", params)


def batch_name(row: Row) -> str:
    return f"batch {row.fixed_batch}" if row.fixed_batch else ""


def cache_name(row: Row) -> str:
    return "cold cache" * ("cold cache" in row.tags)


def usual_order(value: str) -> tuple[int, str]:
    return _RANKS.get(value.partition(" ")[0], len(_RANKS)), _COUNT.sub(
        lambda n: n[0].zfill(9), value
    )


def size_order(row: Row) -> tuple[int, int, tuple[int, ...], int]:
    return row.ndim, row.points, lengths(row.shape), row.fixed_batch or 0


def varying(cases: Sequence[Row], traits: Mapping[str, Trait] = TRAITS) -> list[str]:
    return [name for name, trait in traits.items() if len(set(map(trait, cases))) > 1]


def shared(cases: Sequence[Row]) -> str:
    """`fft: c2c, forward, single`."""
    differing = varying(cases)
    values = [trait(cases[0]) for name, trait in TRAITS.items() if name not in differing]
    benchmarks = ", ".join(dict.fromkeys(row.benchmark for row in cases))
    return ": ".join(filter(None, (benchmarks, ", ".join(filter(None, values)))))


def namer(cases: Sequence[Row]) -> Trait:
    """A function that names one of `cases` by its shape and by what sets it apart."""
    benchmarks = grouped(cases, attrgetter("benchmark"))
    traits = {name: [TRAITS[t] for t in varying(own)] for name, own in benchmarks.items()}
    optional: list[Trait] = [batch_name, attrgetter("memory")]
    extra = [trait for trait in optional if len(set(map(trait, cases)) - {""}) > 1]

    def name(row: Row) -> str:
        words = (trait(row) for trait in (*extra, *traits[row.benchmark]))
        return " ".join(filter(None, (row.shape, *words)))

    return name


def unlike(ours: Sequence[Row], theirs: Sequence[Row], ignored: str = "") -> list[str]:
    """The columns in which two sides have no value in common, each with some of its values."""
    traits: dict[str, Trait] = {
        **{name: attrgetter(name) for name in ("benchmark", "shape")},
        "batch": lambda row: str(row.fixed_batch or "auto"),
        **TRAITS,
    }
    found = []
    for name, trait in traits.items():
        left, right = ([*dict.fromkeys(trait(r) or "none" for r in own)] for own in (ours, theirs))
        if name != ignored and set(left).isdisjoint(right):
            found.append(f"{name} ({', '.join(left[:4])} against {', '.join(right[:4])})")
    return found
