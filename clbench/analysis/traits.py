"""Names for cases: what they share goes in a heading, and what differs goes on each row."""

from collections import Counter
from collections.abc import Callable, Sequence
from operator import attrgetter

from clbench.results.frame.columns import Row, end_to_end, grouped, lengths

Trait = Callable[[Row], str]

_PLACEMENTS = {"in": "in-place", "out": "out-of-place"}
# Of two values that would fall in one place, the earlier is the usual one and comes first.
_USUAL_ORDER = (
    *("", "builtin", "vkfft", "vkfft-cuda", "cufft", "clfft", "fftw", "mkl", "ducc", "scipy"),
    *("c2c", "r2c", "c2r", "dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4"),
    *("forward", "inverse"),
    *("single", "double", "half", "interleaved", "planar", "blocked", "out-of-place", "in-place"),
    *("plan", "upload", "execute", "download", "1D", "2D", "3D"),
)
_RANKS = {value: rank for rank, value in enumerate(_USUAL_ORDER)}

# What defines a case, besides its backend, shape and batch.
TRAITS: dict[str, Trait] = {
    "operation": lambda row: "" if row.operation == row.benchmark else row.operation,
    "transform": attrgetter("transform"),
    "direction": attrgetter("direction"),
    "precision": attrgetter("precision"),
    "layout": attrgetter("layout"),
    "placement": lambda row: _PLACEMENTS.get(row.placement, row.placement),
    "params": attrgetter("problem_params"),
}


def usual_order(value: str) -> tuple[int, str]:
    return _RANKS.get(value.partition(" ")[0], len(_RANKS)), value


def varying(cases: Sequence[Row], traits: dict[str, Trait] = TRAITS) -> list[str]:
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
    batches = len({row.batch for row in cases if not row.auto_batch}) > 1

    memories = len({end_to_end(row.params) for row in cases} - {""}) > 1

    def name(row: Row) -> str:
        batch = f"batch {row.batch}" if batches and not row.auto_batch else ""
        words = (trait(row) for trait in traits[row.benchmark])
        return " ".join(filter(None, (row.shape, batch, *words, end_to_end(row.params) * memories)))

    return name


def origin_namer(cases: Sequence[Row], brief: bool = False) -> Trait:
    """Names a case's device, and its run if that device is in several.

    A `brief` name leaves out a device that all cases share.
    """
    runs = Counter(device for _, device in {(row.run, row.device) for row in cases})
    if brief and len(runs) == 1 < runs.total():
        return attrgetter("run")
    return lambda row: f"{row.device} (run {row.run})" if runs[row.device] > 1 else str(row.device)


def size_order(row: Row) -> tuple[int, int, tuple[int, ...], int]:
    return row.ndim or 0, row.points or 0, lengths(row.shape), 0 if row.auto_batch else row.batch


def short_shape(shape: str) -> str:
    """`2^10` for a long power of two, and otherwise the shape itself."""
    if shape.isdecimal() and int(shape) >= 1024 and int(shape).bit_count() == 1:
        return f"2^{int(shape).bit_length() - 1}"
    return shape
