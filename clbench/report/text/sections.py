"""The table that closes a run: a section for each device, with its backends side by side."""

import math
import string
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from clbench.analysis import traits
from clbench.analysis.metrics import amount, has
from clbench.analysis.traits import TRAITS
from clbench.base.units import format_joules, format_seconds
from clbench.report.table import Column, Table
from clbench.report.text.terminal import GAP, fits, table_lines, wrap
from clbench.report.text.words import counted, figure, listed
from clbench.results.frame.row import ABOVE_PEAK, BATCHED, NOISY, Row, grouped, known, param

_FASTEST = {"time": "*", "total": "+"}
_MARKS = {NOISY: "~", ABOVE_PEAK: "!"}
_LEGEND = {
    "*": "fastest in its row",
    "+": "fastest in its row in total, with upload and download",
    "~": "noisy: the 95% interval reaches more than 5% from the median",
    "!": "more than 5% above the device's measured peak, so a cache served it or it was mistimed",
}
_MOST_MESSAGES = 12


class _Figure(NamedTuple):
    title: str
    value: Callable[[Row], float]
    write: Callable[[float], str]

    def text(self, row: Row | None) -> str:
        value = self.value(row) if row and row.measured else math.nan
        return self.write(value) if known(value) else ""


_FIGURES = (  # from left to right
    _TIME := _Figure("time", attrgetter("time_s"), format_seconds),
    _P99 := _Figure("p99", attrgetter("time_p99_s"), format_seconds),
    _TOTAL := _Figure("total", attrgetter("total_s"), format_seconds),
    _SAMPLES := _Figure("Msample/s", lambda row: row.samples_per_s / 1e6, figure),
    _GFLOPS := _Figure("GFLOP/s", attrgetter("gflops"), figure),
    _GBPS := _Figure("GB/s", attrgetter("gbps"), figure),
    _COPY := _Figure("copy", attrgetter("copy_pct"), "{:.0f}%".format),
    _ENERGY := _Figure("energy", lambda row: row.per_item(row.energy_j), format_joules),
    _POWER := _Figure("power", attrgetter("power_w"), "{:.0f} W".format),
    _ERROR := _Figure("error", attrgetter("error"), "{:.0e}".format),
)
# From the most wanted to the first to go when the table is too wide, and how many must stay.
_PIPELINES = (_GBPS, _SAMPLES, _TOTAL, _ENERGY, _COPY, _TIME, _P99, _POWER, _ERROR), 2
_FRAMES = (_SAMPLES, _TOTAL, _ENERGY, _TIME, _GBPS, _COPY, _P99, _POWER, _ERROR), 2
_WANTED = {
    "fft": ((_GFLOPS, _SAMPLES, _TOTAL, _ENERGY, _COPY, _TIME, _P99, _POWER, _GBPS, _ERROR), 2),
    "convolve": _PIPELINES,
    "spectrum": _PIPELINES,
    "ops": ((_GBPS, _ENERGY, _COPY, _TIME, _P99, _POWER, _GFLOPS), 2),
    "transfer": ((_GBPS, _COPY, _TIME, _ENERGY, _P99, _POWER), 2),
    "peak": ((_GBPS, _GFLOPS, _TIME, _POWER), 3),
}
_WANTED_OTHERWISE = ((_TIME, _GFLOPS, _GBPS, _COPY, _ENERGY, _ERROR, _P99, _POWER), 4)

_Line = dict[str, Row]  # one problem: the title of a group of columns -> its case
_Columns = dict[Column, list[str]]


def section_lines(cases: Sequence[Row]) -> list[str]:
    lines: list[str] = []
    used: set[str] = set()
    several_runs = len({row.run for row in cases}) > 1
    for section in grouped(cases, attrgetter("run", "device", "benchmark")).values():
        lines += [*wrap(_title(section, several_runs)), *_Section(section, used).lines(), ""]
    legend = wrap(*(f"{mark} {meaning}" for mark, meaning in _LEGEND.items() if mark in used))
    return lines + legend if legend else lines[:-1]


def _title(cases: Sequence[Row], several_runs: bool) -> str:
    first = cases[0]
    facts = [f"run {first.run}"] if several_runs else []
    if known(first.copy_gbps):
        facts.append(f"copy bandwidth {figure(first.copy_gbps)} GB/s")
    if memory := listed(filter(None, (row.memory for row in cases))):
        facts.append(f"total from {memory} memory")
    if first.benchmark in BATCHED and _applies(_ENERGY, cases):
        facts.append("energy per transform")
    if (rounds := max(row.rounds or 1 for row in cases)) > 1:
        facts.append(counted(rounds, "round"))
    return f"{first.device} ({', '.join(facts)})" if facts else first.device


class _Section:
    """The cases of one benchmark on one device."""

    def __init__(self, cases: Sequence[Row], used_marks: set[str]) -> None:
        self._cases = cases
        self._used_marks = used_marks
        # A lone backend leaves room to set the layouts side by side instead.
        self._by_layout = len({r.solver for r in cases}) == 1 < len({r.layout for r in cases})
        self._group: traits.Trait = attrgetter("layout" if self._by_layout else "solver")
        self._traits = {n: t for n, t in TRAITS.items() if not (self._by_layout and n == "layout")}
        self._traits["memory"] = attrgetter("memory")
        self._letters: dict[str, str] = {}

    def lines(self) -> list[str]:
        remarks = [*wrap(*self._notes(), indent=GAP), *message_lines(self._cases)]
        return self._tables(self._cases)[1:] + (["", *remarks] if remarks else [])

    def _tables(self, cases: Sequence[Row]) -> list[str]:
        """Too wide a table loses figures, then is split by what varies, then by backend."""
        figures, needed = _WANTED.get(cases[0].benchmark, _WANTED_OTHERWISE)
        figures, needed = _FRAMES if param(cases[0].params, "hop") else (figures, needed)
        wanted = [one for one in figures if _applies(one, cases)]
        lines = self._lines(cases)
        differing = {name: self._traits[name] for name in traits.varying(cases, self._traits)}
        stub = _stub([max(line.values(), key=attrgetter("measured")) for line in lines], differing)
        names = sorted(set(map(self._group, cases)), key=traits.usual_order)

        def with_figures(count: int) -> Table:
            columns = dict(stub)
            for name in names:
                columns |= self._block(name, lines, wanted[:count])
            return Table(list(columns), list(zip(*columns.values(), strict=True)))

        table = with_figures(needed)
        if differing and not fits(table):
            parts = min((grouped(cases, trait) for trait in differing.values()), key=len)
            order = sorted(parts, key=traits.usual_order)
            return [line for value in order for line in self._tables(parts[value])]
        while needed < len(wanted) and fits(wider := with_figures(needed := needed + 1)):
            table = wider
        heading = f"{cases[0].solver} " * self._by_layout + traits.shared(cases)
        if len({row.memory for row in cases}) < len({row.memory for row in self._cases}):
            heading += f", {cases[0].memory or 'without transfers'}"
        return ["", *wrap(heading), "", *table_lines(table)]

    def _lines(self, cases: Sequence[Row]) -> list[_Line]:
        """Cases share a line only if they ran the same batch, so that their times compare."""

        def order(row: Row) -> tuple[object, ...]:
            kind = [traits.usual_order(trait(row)) for trait in self._traits.values()]
            size = traits.size_order(row)
            return (size, kind) if row.benchmark in BATCHED else (kind, size)

        found: list[_Line] = []
        ordered = sorted(cases, key=order)
        for alike in grouped(ordered, lambda r: (r.problem(self._by_layout), r.memory)).values():
            usual = max(alike, key=attrgetter("measured")).batch
            lines: dict[int | None, _Line] = {}
            for row in alike:
                lines.setdefault(row.batch if row.measured else usual, {})[self._group(row)] = row
            found += lines.values()
        return found

    def _block(self, name: str, lines: Sequence[_Line], wanted: Sequence[_Figure]) -> _Columns:
        """One backend's or layout's columns. The marks follow the last of them."""
        cases = [line.get(name) for line in lines]
        figures = [one for one in _FIGURES if one in wanted and any(map(one.text, cases))]
        columns = {one.title: list(map(one.text, cases)) for one in figures or [_TIME]}
        widest = max(columns.values(), key=lambda cells: max(map(len, cells)))
        for at, row in enumerate(cases):
            if not any(cells[at] for cells in columns.values()):  # a zero-copy map has only a time
                widest[at] = _TIME.text(row) or (row.status if row else "-")
        marks = [self._marks(line, name) for line in lines]
        if room := max(map(len, marks)):
            title, cells = columns.popitem()
            marked = zip([title, *cells], ["", *marks], strict=True)
            title, *cells = (f"{cell} {mark:{room}}" for cell, mark in marked)
            columns[title] = cells
        return {Column(title, True, name or "?"): cells for title, cells in columns.items()}

    def _marks(self, line: _Line, name: str) -> str:
        row = line.get(name)
        if not (row and row.measured):
            return ""
        marks: list[str] = []
        for metric, mark in _FASTEST.items():
            times = [amount(other, metric) for other in line.values() if has(other, metric)]
            marks += mark * (len(times) > 1 and amount(row, metric) == min(times))
        marks += [mark for tag, mark in _MARKS.items() if tag in row.tags]
        self._used_marks.update(marks)
        return "".join(marks + sorted(self._letters.get(tag, "") for tag in row.tags))

    def _notes(self) -> Iterator[str]:
        """A note on all of a backend's cases names the backend, and any other gets a letter."""
        good = [row for row in self._cases if row.measured]
        notes = ((row, note) for row in good for note in row.each_note)
        letters = iter(string.ascii_lowercase)
        for tag, found in grouped(notes, lambda pair: pair[1].partition(":")[0]).items():
            texts, names = {note for _, note in found}, {row.solver for row, _ in found}
            if tag not in _MARKS:
                if len(found) < sum(row.solver in names for row in good):
                    self._letters[tag] = next(letters, "?")
                who = self._letters.get(tag) or listed(sorted(names, key=traits.usual_order))
                yield f"{who}: {texts.pop() if len(texts) == 1 else tag}"


def _applies(one: _Figure, cases: Sequence[Row]) -> bool:
    if one is _COPY and cases[0].benchmark == "transfer":  # the bus limits the others
        return all(row.operation == "copy" for row in cases)
    if one is _SAMPLES and cases[0].benchmark != "spectrum":
        return any(row.memory == "streamed" and row.measured for row in cases)
    return any(map(one.text, cases))


def _stub(cases: Sequence[Row], differing: dict[str, traits.Trait]) -> _Columns:
    """The columns that say what each line is."""
    columns = {Column(name): list(map(trait, cases)) for name, trait in differing.items()}
    is_peak = cases[0].benchmark == "peak"  # its sizes are the probes' own, and tell nothing
    if not (is_peak and columns):
        columns[Column("shape")] = [row.shape for row in cases]
    if is_fft := cases[0].benchmark in BATCHED:
        columns[Column("rank", True)] = [f"{row.ndim}D" for row in cases]
    if is_fft or (not is_peak and any((row.batch or 1) > 1 for row in cases)):
        columns[Column("batch", True)] = [str(row.batch or "auto") for row in cases]
    return columns


def message_lines(cases: Sequence[Row]) -> Iterator[str]:
    """Why cases have no figures, failures first."""
    name = traits.namer(cases)
    bad = sorted((r for r in cases if r.status != "ok"), key=lambda r: r.status == "unsupported")
    causes = list(grouped(bad, attrgetter("solver", "status", "message")).items())
    for (backend, status, message), group in causes[:_MOST_MESSAGES]:
        which = listed(map(name, sorted(group, key=traits.size_order)), 3)
        yield from wrap(f"{backend} {status} at {which}:", indent=GAP)
        yield from wrap(*message.splitlines(), indent=GAP * 2)  # a build log keeps its lines
    if rest := causes[_MOST_MESSAGES:]:
        more = counted(sum(len(group) for _, group in rest), "more case")
        yield from wrap(f"and {more} without figures: an export has every message", indent=GAP)
