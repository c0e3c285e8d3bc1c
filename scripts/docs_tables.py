"""The Markdown tables and sentences that `make_docs.py` computes from result files."""

import math
from collections.abc import Callable, Mapping, Sequence
from statistics import geometric_mean

from clbench.analysis import scaling, traits
from clbench.base.units import format_bytes, format_joules, format_seconds
from clbench.report.names import short_name
from clbench.report.table import Table, titled
from clbench.report.text.markdown import escaped, table_text
from clbench.report.text.words import figure, listed
from clbench.results.frame.row import Row, grouped, known

OURS, UNDER_CUDA = "builtin", "builtin-cuda"
NAMES = {
    "vkfft": "VkFFT",
    "cufft": "cuFFT",
    "clfft": "clFFT",
    "fftw": "FFTW",
    "mkl": "MKL",
    "scipy": "SciPy",
    "torch": "PyTorch",
    "cupy": "CuPy",
}
PLAIN = {"transform": "c2c", "direction": "forward", "layout": "interleaved", "placement": "out"}
_VARIANTS = {
    "planar": {"layout": "planar"},
    "blocked": {"layout": "blocked"},
    "inverse": {"direction": "inverse"},
    "in place": {"placement": "in"},
}
_END_TO_END = "pinned", "streamed"
_WORST_SHOWN = 3

Ratios = dict[str, float]  # shape -> speed-up
Runs = Mapping[str, Sequence[Row]]  # by the title of their work


def having(cases: Sequence[Row], **values: object) -> list[Row]:
    return [row for row in cases if all(getattr(row, k) == v for k, v in values.items())]


def _table(header: Sequence[str], body: Sequence[Sequence[str]], text_columns: int = 1) -> str:
    return table_text(Table(titled(header, text_columns), body), marked_up=True)


def _measured(row: Row) -> bool:
    return row.measured


def _short(shape: str) -> str:
    """`2^10` for a long power of two, and otherwise the shape itself."""
    if shape.isdecimal() and int(shape) >= 1024 and int(shape).bit_count() == 1:
        return f"2^{int(shape).bit_length() - 1}"
    return shape


def _time(row: Row) -> float:
    return row.per_item(row.time_s)


def _times(value: float) -> str:
    return f"{value:.2f}x" if value < 10 else f"{figure(value)}x"


def _name(backend: str) -> str:
    return NAMES.get(backend, backend)


def _cell(row: Row | None, write: Callable[[Row], str]) -> str:
    return "" if row is None else write(row) if row.measured else row.status


def _shapes(cases: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(row.shape for row in sorted(cases, key=traits.size_order)))


def _values(cases: Sequence[Row], trait: traits.Trait) -> list[str]:
    return sorted(set(map(trait, cases)), key=traits.usual_order)


def _peers(cases: Sequence[Row]) -> list[str]:
    backends = _values(list(filter(_measured, cases)), lambda row: row.backend)
    return [name for name in backends if name not in (OURS, UNDER_CUDA)]


def _by_precision(cases: Sequence[Row]) -> dict[str, list[Row]]:
    plain = having(cases, **PLAIN)
    precisions = _values(plain, lambda row: row.precision)
    return {precision: having(plain, precision=precision) for precision in precisions}


def speedups(ours: Sequence[Row], theirs: Sequence[Row]) -> Ratios:
    """Over the fastest of `theirs`, at each shape that both sides measured."""
    rivals = grouped(filter(_measured, theirs), lambda row: row.shape)
    return {
        row.shape: min(map(_time, rivals[row.shape])) / _time(row)
        for row in ours
        if row.measured and row.shape in rivals
    }


def _against(cases: Sequence[Row], *peers: str, ours: str = OURS) -> Ratios:
    return speedups(having(cases, backend=ours), [row for row in cases if row.backend in peers])


def _mean(ratios: Ratios) -> str:
    return _times(geometric_mean(ratios.values())) if ratios else ""


def _worst(ratios: Ratios, most: int = 1) -> str:
    lowest = sorted(ratios, key=ratios.__getitem__)[:most]
    return ", ".join(f"{_times(ratios[shape])} at {_short(shape)}" for shape in lowest)


def _largest_error(cases: Sequence[Row]) -> str:
    errors = [row.error for row in having(cases, backend=OURS) if known(row.error)]
    return f"{max(errors):.1e}" if errors else ""


def _unmeasured(cases: Sequence[Row]) -> str:
    """A mean that leaves a shape out must say so."""
    groups = grouped((r for r in cases if r.status != "ok"), lambda r: (r.solver, r.status))
    name = traits.namer(cases)
    parts = [
        f"{_name(backend)} is `{status}` at {listed(map(name, own), 12)}"
        for (backend, status), own in groups.items()
    ]
    device = escaped(cases[0].device_model)
    return f"\nLeft out of the means on {device}: {'; '.join(parts)}.\n" if parts else ""


def _ahead(ratios: Ratios) -> str:
    return f"{sum(ratio > 1 for ratio in ratios.values())} of {len(ratios)}"


def headline(works: Sequence[tuple[str, str, Sequence[Row]]]) -> str:
    """Each line has a title, which of our backends it is about, and its cases."""
    body, notes = [], []
    for work, ours, cases in works:
        own = having(cases, precision="single", **PLAIN)
        ratios, peers = _against(own, *_peers(own), ours=ours), ", ".join(map(_name, _peers(own)))
        device = escaped(short_name(own[0].device_model))
        body.append([device, work, peers, _worst(ratios), _ahead(ratios), f"**{_mean(ratios)}**"])
        notes.append(_unmeasured(own))
    header = ["Device", "Work", "Peers", "Worst shape", "Ahead on", "Geometric mean"]
    return _table(header, body, 4) + "".join(dict.fromkeys(notes))


def up_to(cases: Sequence[Row], nbytes: int) -> list[Row]:
    """Of a run with several working sets of single-precision data, the cases of this one."""
    found = []
    for own in grouped(cases, lambda row: row.shape).values():
        batches = {int(row.batch or 1) for row in own}
        fitting = (n for n in batches if 8 * n * (own[0].points or 1) <= nbytes)
        found += having(own, batch=max(fitting, default=min(batches)))
    return found


def under_cuda(runs: Runs) -> str:
    body = []
    for work, cases in runs.items():
        ratios = [_against(cases, other, ours=UNDER_CUDA) for other in (OURS, "cufft")]
        body.append([work, *(cell for own in ratios for cell in (_mean(own), _worst(own)))])
    header = ["Work", "Against `builtin`", "Worst", "Against cuFFT's plan", "Worst"]
    return _table(header, body) + "".join(map(_unmeasured, runs.values()))


def calls(runs: Runs) -> str:
    body = []
    for work, cases in runs.items():
        ratios = [_against(cases, *_peers(cases), ours=ours) for ours in (OURS, UNDER_CUDA)]
        body.append([work, *(cell for own in ratios for cell in (_mean(own), _worst(own)))])
    header = ["Data", "clbench's arrays, OpenCL", "Worst", "CuPy's arrays, CUDA", "Worst"]
    return _table(header, body) + "".join(map(_unmeasured, runs.values()))


def summary(runs: Runs) -> str:
    works = {work: _by_precision(cases) for work, cases in runs.items()}
    return _summary(works) + "".join(map(_unmeasured, runs.values()))


def by_transform(cases: Sequence[Row]) -> str:
    """A library that lacks a whole kind of transform has an empty cell."""
    able = {(row.backend, row.transform) for row in cases if row.status != "unsupported"}
    cases = [row for row in cases if (row.backend, row.transform) in able]
    groups = grouped(cases, lambda row: row.transform)
    works = {f"`{name}`": grouped(groups[name], lambda r: r.precision) for name in sorted(groups)}
    return _summary(works) + _unmeasured(cases)


def pipelines(runs: Runs) -> str:
    works = {work: grouped(cases, lambda row: row.precision) for work, cases in runs.items()}
    return _summary(works) + "".join(map(_unmeasured, runs.values()))


def pipelines_in_brief(devices: Sequence[Runs]) -> str:
    body = [
        [work, *(f"**{_mean(_against(runs[work], *_peers(runs[work])))}**" for runs in devices)]
        for work in devices[0]
    ]
    kinds = (next(iter(runs.values()))[0].device_kind.upper() for runs in devices)
    return _table(["Against the fastest peer", *kinds], body)


def half(cases: Sequence[Row]) -> str:
    ratios, errors = _against(cases, "cufft"), [r.error for r in having(cases, backend="cufft")]
    return (
        f"The geometric mean is **{_mean(ratios)}** cuFFT, and the worst is {_worst(ratios)}. "
        f"The error of `builtin` is at most {_largest_error(cases)},\n"
        f"and cuFFT's is {min(errors):.1e} to {max(errors):.1e}.\n"
    ) + _unmeasured(cases)


def streamed(cases: Sequence[Row]) -> str:
    body = []
    for name in (OURS, *_peers(cases)):
        ways = (having(cases, backend=name, params=f"end_to_end={way}") for way in _END_TO_END)
        rates = [geometric_mean(row.samples_per_s / 1e6 for row in own) for own in ways]
        body.append([_name(name), *map(figure, rates), _times(rates[1] / rates[0])])
    return _table(["Msample/s, host to host", *map(str.title, _END_TO_END), "Gain"], body)


def distributed(*runs: Sequence[Row]) -> str:
    """Each run has one count of ranks. The estimates come from the first two."""
    cases, body, ratios = [row for run in runs for row in run], [], []
    for own in scaling.strong(having(cases, backend=OURS)):
        later = [row.ranks or 1 for row in own[2:]]
        guessed = {row.ranks: row.time_s for row in scaling.estimates(own[:2], later, math.inf)}
        for row in own:
            (peer,) = having(cases, backend="fftw-mpi", shape=row.shape, ranks=row.ranks)
            ratios.append(peer.time_s / row.time_s)
            guess = format_seconds(guessed[row.ranks]) if row.ranks in guessed else ""
            times = format_seconds(row.time_s), guess, format_seconds(peer.time_s)
            share = f"{row.exchange_pct:.0f}%"
            body.append([row.shape, str(row.ranks), *times, _times(ratios[-1]), share])
    header = ["Size", "Ranks", "`builtin`", "Its estimate", "`fftw-mpi`", "Speed-up", "Exchange"]
    return f"{_table(header, body)}\nThe geometric mean is **{_times(geometric_mean(ratios))}**.\n"


def _summary(works: Mapping[str, Runs]) -> str:
    """`works` has the cases of each kind of work, by precision."""
    every = [row for work in works.values() for cases in work.values() for row in cases]
    peers = _peers(every)
    body = []
    for work, precisions in works.items():
        for precision, own in precisions.items():
            best = _against(own, *peers)
            means = [*(_mean(_against(own, peer)) for peer in peers), f"**{_mean(best)}**"]
            body.append([f"{work}, {precision}", _worst(best, _WORST_SHOWN), *means])
    header = ["Work", "Worst, against the fastest", *map(_name, peers), "The fastest"]
    names = _values(every, lambda row: row.precision)
    errors = listed(f"{_largest_error(having(every, precision=n))} in {n}" for n in names)
    closing = (
        f"\nThese are geometric means. The largest relative L2 error of `builtin` is {errors}.\n"
    )
    return _table(header, body, 2) + closing


def energy(cases: Sequence[Row]) -> str:
    def write(row: Row) -> str:
        throttled = ", throttled" * ("throttled" in row.tags)
        return f"{format_joules(row.per_item(row.energy_j))} at {row.power_w:.0f} W{throttled}"

    names = [OURS, *_peers(cases)]
    found = {(row.backend, row.shape): row for row in cases}
    body = [[s, *(_cell(found.get((n, s)), write) for n in names)] for s in _shapes(cases)]
    return _table(["One transform", *map(_name, names)], body)


def variants(cases: Sequence[Row]) -> str:
    """Each variant of `builtin` against its plain case, and some against the peers too."""
    body = []
    for precision in _values(cases, lambda row: row.precision):
        own = having(cases, precision=precision)
        ours, theirs = having(own, backend=OURS), having(own, backend="vkfft")
        found = {
            (title, "plain `builtin`"): speedups(
                having(ours, **PLAIN | change), having(ours, **PLAIN)
            )
            for title, change in _VARIANTS.items()
        }
        in_place = having(own, **PLAIN | _VARIANTS["in place"])
        found["in place", "The fastest peer"] = _against(in_place, *_peers(in_place))
        for transform in ("r2c", "c2r"):
            kind = {"transform": transform, "layout": "interleaved", "placement": "out"}
            real = having(ours, **kind)
            found[transform.upper(), "plain `builtin`"] = speedups(real, having(ours, **PLAIN))
            found[transform.upper(), "VkFFT"] = speedups(real, having(theirs, **kind))
        body += [
            [precision, *titles, _worst(ratios, _WORST_SHOWN), str(len(ratios)), _mean(ratios)]
            for titles, ratios in found.items()
            if ratios
        ]
    header = ["Precision", "Variant", "Against", "Worst shapes", "Shapes", "Geometric mean"]
    failures = [row for row in cases if row.status != "unsupported" or row.backend == OURS]
    return _table(header, body, 4) + _unmeasured(failures)


def gpu_against_cpu(gpu: Sequence[Row], cpu: Sequence[Row], shapes: Sequence[str]) -> str:
    """The fastest backend on each device, per transform."""
    gpu = [row for row in gpu if row.backend != UNDER_CUDA]
    sides = [list(filter(_measured, having(c, precision="single", **PLAIN))) for c in (gpu, cpu)]
    best = [
        {shape: min(own, key=_time) for shape, own in grouped(side, lambda r: r.shape).items()}
        for side in sides
    ]
    ratios = speedups(list(best[0].values()), sides[1])
    body = [
        [
            _short(shape),
            *(f"{format_seconds(_time(b[shape]))} ({_name(b[shape].backend)})" for b in best),
            _times(ratios[shape]),
        ]
        for shape in shapes
        if shape in ratios
    ]
    body.append([f"**All {len(ratios)} shapes**, geometric mean", "", "", _mean(ratios)])
    devices = (escaped(short_name(side[0].device_model)) for side in sides)
    return _table(["One transform", *devices, "Speed-up"], body)


def _rate(row: Row) -> str:
    return figure(row.gbps) + (f" ({row.copy_pct:.0f}%)" if known(row.copy_pct) else "")


def rates(cases: Sequence[Row]) -> str:
    """Operations at their largest size, with layouts and peers across."""

    def column(row: Row) -> str:
        return row.layout if row.solver == OURS else _name(row.solver)

    def size(row: Row) -> int:
        return int((row.points or 1) * (row.batch or 1))

    columns = _values(list(filter(_measured, cases)), column)
    several = len({row.precision for row in cases}) > 1
    body = []
    kinds = grouped(cases, lambda row: (row.precision, row.operation, row.problem_params))
    for (precision, operation, params), own in sorted(kinds.items()):
        top = max(own, key=size)
        alike = [row for row in own if row.problem(any_layout=True) == top.problem(any_layout=True)]
        found = {column(row): row for row in sorted(alike, key=_measured)}
        title = f"`{operation}` {escaped(params)} {precision * several}"
        array = format_bytes(size(top) * (16 if precision == "double" else 8))
        cells = (_cell(found.get(name), _rate) for name in columns)
        body.append([" ".join(title.split()), array, *cells])
    copy = f", which is {figure(cases[0].copy_gbps)} GB/s" if known(cases[0].copy_gbps) else ""
    caption = f"{escaped(cases[0].device_model)}, in GB/s (% of copy bandwidth{copy})."
    return f"{caption}\n\n" + _table(["Operation", "Array", *columns], body)


def peaks(*runs: Sequence[Row]) -> str:
    columns: dict[str, tuple[dict[str, str], Callable[[Row], str]]] = {
        "Copy (GB/s)": ({"operation": "copy"}, lambda row: figure(row.gbps)),
        **{
            f"FMA, {name} (GFLOP/s)": (
                {"operation": "fma", "precision": name},
                lambda row: figure(row.gflops),
            )
            for name in ("single", "double")
        },
        "Launch": ({"operation": "launch"}, lambda row: format_seconds(row.time_s)),
    }
    body = [
        [
            escaped(cases[0].device_model),
            *(_cell(next(iter(having(cases, **k)), None), write) for k, write in columns.values()),
        ]
        for cases in runs
    ]
    return _table(["Device", *columns], body)
