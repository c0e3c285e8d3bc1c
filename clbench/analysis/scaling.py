"""How distributed transforms scale with their ranks: as measured, and as estimated beyond that."""

import math
import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from operator import attrgetter
from typing import Any

from clbench.base.errors import InputError, UnsupportedError
from clbench.distributed.boxes import Decomposition
from clbench.results.frame.row import PHASES, Row, grouped, known, lengths, param

ESTIMATE = "estimate"  # the note of a row that was not measured
_DOUBLINGS = 6
_RATE = re.compile(r"(\d+\.?\d*|\.\d+) ?([MGT])(B/s|b/s|bit/s|bps)")


def _bytes_per_second(rate: str) -> float:
    found = _RATE.fullmatch(str(rate).strip())
    if not (found and float(found[1])):
        raise InputError(f"bad --link-rate {rate!r}: write it like 12.5GB/s or 100Gbit/s")
    bits = 1 if found[3] == "B/s" else 8
    return float(found[1]) * math.pow(1000, "MGT".index(found[2]) + 2) / bits


def uncounted(row: Row) -> Row:
    """Without its ranks among its parameters, so that all counts are one problem."""
    return row._replace(params=re.sub(r" ?\branks=\d+", "", row.params))


def load_class(row: Row) -> int:
    """Equal where the ranks have about as many points each: within 19% of a power of √2."""
    return round(2 * math.log2(row.points / (row.ranks or 1)))


def strong(cases: Sequence[Row], link_rate: str | None = None) -> list[list[Row]]:
    """The rows of one shape by one library, in order of their ranks, and then any estimates.

    Beside series that scale, a shape that ran on one count gets none: it is there for weak scaling.
    """
    found = _series(cases, attrgetter("shape"))
    if not link_rate:
        return found
    rate, some_scale = _bytes_per_second(link_rate), any(map(scales, found))
    return [rows + _beyond(rows, rate) * (scales(rows) or not some_scale) for rows in found]


def weak(cases: Sequence[Row]) -> list[list[Row]]:
    """The same, of shapes that grow with the ranks."""
    found = _series(cases, lambda row: (row.ndim, load_class(row)))
    return [rows for rows in found if len({row.shape for row in rows if row.measured}) > 1]


def _series(cases: Sequence[Row], size: Callable[[Row], Hashable]) -> list[list[Row]]:
    """Of several rows with the same ranks, the fastest counts."""

    def kind(row: Row) -> Hashable:
        return row.device, row.solver, size(row), uncounted(row)._replace(shape="").problem()

    def speed(row: Row) -> float:
        return row.gflops if row.measured else -1

    spread = sorted((row for row in cases if row.ranks), key=attrgetter("ranks"))
    counts = (grouped(alike, attrgetter("ranks")) for alike in grouped(spread, kind).values())
    return [[max(rows, key=speed) for rows in one.values()] for one in counts]


def scales(series: Sequence[Row]) -> bool:
    return sum(row.measured for row in series) > 1


def efficiencies(series: Sequence[Row]) -> list[float]:
    """The FLOP/s of a rank, as a percentage of that at the fewest ranks that were measured."""
    rates = [row.gflops / (row.ranks or 1) if row.measured else math.nan for row in series]
    first = next(filter(known, rates), math.nan)
    return [100 * rate / first for rate in rates]


def _beyond(series: Sequence[Row], link_rate: float) -> list[Row]:
    """The estimates at twice the most ranks, at four times, and so on."""
    counts = [(series[-1].ranks or 1) * 2**times for times in range(1, _DOUBLINGS + 1)]
    return [*estimates(series, counts, link_rate)]


def estimates(series: Sequence[Row], counts: Sequence[int], link_rate: float) -> Iterator[Row]:
    """From the phases of the two largest counts that had an exchange, or of the only one.

    Each phase shrinks with the busiest rank's data, apart from what did not shrink between those
    two. No exchange is faster than `link_rate`, the bytes a second that each rank can send.
    """
    usable = [r for r in series if r.measured and (r.ranks or 1) > 1 and known(r.exchange_pct)]
    if not usable:
        return
    row, fixed = usable[-1], _fixed_seconds(usable[-2:][0], usable[-1])
    element_bytes, measured = 16 if row.precision == "double" else 8, _work(_boxes(row))
    for ranks in counts:
        boxes = _boxes(row._replace(ranks=ranks))
        try:
            left = {name: work / measured[name] for name, work in _work(boxes).items()}
        except UnsupportedError:
            continue
        times = {n: fixed[n] + (_seconds(row, n) - fixed[n]) * left[n] for n in PHASES}
        times["exchange"] = max(times["exchange"], boxes.sent(0) * element_bytes / link_rate)
        time = sum(times.values())
        shares: dict[str, Any] = {f"{name}_pct": 100 * part / time for name, part in times.items()}
        yield row._replace(**shares)._replace(
            ranks=ranks,
            grid=boxes.grid_text,
            rank_bytes=row.rank_bytes * left["transform"],
            time_s=time,
            time_lo_s=math.nan,
            time_hi_s=math.nan,
            gflops=row.flops / time / 1e9,
            notes=ESTIMATE,
        )


def _fixed_seconds(fewer: Row, more: Row) -> dict[str, float]:
    """Of each phase, the part that more ranks do not shorten, by Amdahl's law through two rows."""
    before, after, fixed = _work(_boxes(fewer)), _work(_boxes(more)), {}
    for name in PHASES:
        left, seconds = after[name] / before[name], _seconds(more, name)
        excess = (seconds - left * _seconds(fewer, name)) / (1 - left) if left < 1 else 0
        fixed[name] = min(max(0, excess), seconds)
    return fixed


def _seconds(row: Row, phase: str) -> float:
    return float(row.time_s * getattr(row, f"{phase}_pct") / 100)


def _boxes(row: Row) -> Decomposition:
    kind, inverse = param(row.params, "distributed"), row.direction == "inverse"
    return Decomposition(lengths(row.shape), row.transform, inverse, row.ranks or 1, kind)


def _work(boxes: Decomposition) -> dict[str, int]:
    """By phase: the elements of the largest portion, or those that its rank exchanges."""
    stints = boxes.stints(0)
    exchanged = sum(stint.dst.size for stint in stints if stint.peers)
    return dict.fromkeys(PHASES, exchanged) | {"transform": max(s.dst.size for s in stints)}
