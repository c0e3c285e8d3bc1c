"""The table that closes a run: a section for each device, with its backends side by side."""

import string
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from clbench.analysis import traits as traits_module
from clbench.analysis.traits import TRAITS
from clbench.base.units import format_joules, format_seconds
from clbench.report.text import words as text_module
from clbench.report.text.words import GAP, WIDTH, counted, figure, listed, wrap
from clbench.results.frame import columns as columns_module
from clbench.results.frame.columns import (
    ABOVE_PEAK,
    BATCHED,
    NOISY,
    Row,
    grouped,
    known,
    measured,
    solver,
)

_FASTEST, _FASTEST_IN_TOTAL = "*", "+"
_MARKS = {NOISY: "~", ABOVE_PEAK: "!"}
_LEGEND = {
    _FASTEST: "fastest in its row",
    _FASTEST_IN_TOTAL: "fastest in its row in total, with upload and download",
    "~": "noisy: the 95% interval reaches more than 5% from the median",
    "!": "more than 5% above the device's measured peak, so a cache served it or it was mistimed",
}
_MOST_MESSAGES = 12


@dataclass(frozen=True)
class _Metric:
    title: str
    column: str
    write: Callable[[float], str]
    each: bool = False  # for one of the batch

    def text(self, row: Row) -> str:
        value = (
            columns_module.host_to_host_rate(row)
            if self is _STREAMED
            else getattr(row, self.column)
        )
        value = columns_module.per_item(row, value) if self.each else value
        return self.write(value) if known(value) else ""


_TIME = _Metric("time", "time_s", format_seconds)
_TOTAL = _Metric("total", "total_s", format_seconds)
_STREAMED = _Metric("Msample/s", "", figure)
_GFLOPS = _Metric("GFLOP/s", "gflops", figure)
_GBPS = _Metric("GB/s", "gbps", figure)
_COPY = _Metric("copy", "copy_pct", "{:.0f}%".format)
_ERROR = _Metric("error", "error", "{:.0e}".format)
_P99 = _Metric("p99", "time_p99_s", format_seconds)
_ENERGY = _Metric("energy", "energy_j", format_joules, each=True)
_POWER = _Metric("power", "power_w", "{:.0f} W".format)
_METRICS = (_TIME, _P99, _TOTAL, _STREAMED, _GFLOPS, _GBPS, _COPY, _ENERGY, _POWER, _ERROR)
# From the most wanted to the first to go when the table is too wide, and how many must stay.
_WANTED = {
    "fft": ((_GFLOPS, _STREAMED, _TOTAL, _ENERGY, _COPY, _TIME, _P99, _POWER, _GBPS, _ERROR), 2),
    **dict.fromkeys(
        ("convolve", "spectrum"),
        ((_GBPS, _STREAMED, _TOTAL, _ENERGY, _COPY, _TIME, _P99, _POWER, _ERROR), 2),
    ),
    "ops": ((_GBPS, _ENERGY, _COPY, _TIME, _P99, _POWER, _GFLOPS), 2),
    "transfer": ((_GBPS, _COPY, _TIME, _ENERGY, _P99, _POWER), 2),
    "peak": ((_GBPS, _GFLOPS, _TIME, _POWER), 3),
}
_WANTED_OTHERWISE = ((_TIME, _GFLOPS, _GBPS, _COPY, _ENERGY, _ERROR, _P99, _POWER), 4)

_Line = dict[str, Row]  # one problem: the title of a column -> its case


def table_lines(cases: Sequence[Row]) -> list[str]:
    """At most 100 columns wide."""
    lines: list[str] = []
    used: set[str] = set()
    several_runs = len({row.run for row in cases}) > 1
    for section in grouped(cases, lambda row: (row.run, row.device, row.benchmark)).values():
        lines += [*wrap(_title(section, several_runs)), *_Section(section, used).lines(), ""]
    legend = [f"{mark} {meaning}" for mark, meaning in _LEGEND.items() if mark in used]
    return lines + legend if legend else lines[:-1]


def _title(cases: Sequence[Row], several_runs: bool) -> str:
    first = cases[0]
    facts = [f"run {first.run}"] if several_runs else []
    if known(first.copy_gbps):
        facts.append(f"copy bandwidth {figure(first.copy_gbps)} GB/s")
    if memory := listed(filter(None, (columns_module.end_to_end(row.params) for row in cases))):
        facts.append(f"total from {memory} memory")
    if first.benchmark in BATCHED and _applies(_ENERGY, cases):
        facts.append("energy per transform")
    if (rounds := max(row.rounds or 1 for row in cases)) > 1:
        facts.append(counted(rounds, "round"))
    return f"{first.device} ({', '.join(facts)})" if facts else str(first.device)


class _Section:
    """The cases of one benchmark on one device."""

    def __init__(self, cases: Sequence[Row], used_marks: set[str]) -> None:
        self._cases = cases
        self._used_marks = used_marks
        self._by_solver = grouped(cases, solver)
        # A lone backend leaves room to set the layouts side by side instead.
        by_layout = len(self._by_solver) == 1 and len({row.layout for row in cases}) > 1
        self._across = "layout" if by_layout else "backend"
        self._column = TRAITS["layout"] if by_layout else solver
        self._letters: dict[str, str] = {}
        self._notes = list(self._note_lines())

    def lines(self) -> list[str]:
        remarks = [*self._notes, *_messages(self._cases)]
        return self._tables(self._cases)[1:] + (["", *remarks] if remarks else [])

    def _tables(self, cases: Sequence[Row]) -> list[str]:
        """Too wide a table loses figures, then is split by what varies, then by backend."""
        wanted, needed = _WANTED.get(cases[0].benchmark, _WANTED_OTHERWISE)
        wanted = tuple(metric for metric in wanted if _applies(metric, cases))
        problems = self._problems(cases)
        names = sorted(set(map(self._column, cases)), key=traits_module.usual_order)
        differing = [name for name in traits_module.varying(cases) if name != self._across]
        stub = _stub(problems, differing)
        backend = f"{solver(cases[0])} " if self._across == "layout" else ""
        heading = ["", *wrap(backend + traits_module.shared(cases)), ""]
        table = None
        for count in range(min(needed, len(wanted)), len(wanted) + 1):
            blocks = [self._block(name, problems, wanted[:count]) for name in names]
            if _width([stub, *blocks]) > WIDTH:
                break
            table = _beside([stub, *blocks])
        if table:
            return heading + table
        if differing:
            trait = TRAITS[min(differing, key=lambda name: len(set(map(TRAITS[name], cases))))]
            parts = grouped(cases, trait)
            order = sorted(parts, key=traits_module.usual_order)
            return [line for value in order for line in self._tables(parts[value])]
        pages = [[stub, blocks[0]]]
        for block in blocks[1:]:
            if _width([*pages[-1], block]) > WIDTH:
                pages.append([stub])
            pages[-1].append(block)
        return heading[:-1] + [line for page in pages for line in ("", *_beside(page))]

    def _line_key(self, row: Row) -> tuple[object, ...]:
        return columns_module.problem(row, self._across), columns_module.end_to_end(row.params)

    def _problems(self, cases: Sequence[Row]) -> list[_Line]:
        """Cases share a line only if they ran the same batch, so that their times compare."""
        found: list[_Line] = []
        for alike in grouped(cases, self._line_key).values():
            usual = max(alike, key=measured).batch
            lines: dict[int | None, _Line] = {}
            for row in alike:
                lines.setdefault(row.batch if measured(row) else usual, {})[self._column(row)] = row
            found += lines.values()

        def order(line: _Line) -> tuple[object, ...]:
            row = _sample(line)
            traits = [
                traits_module.usual_order(t(row)) for n, t in TRAITS.items() if n != self._across
            ]
            size = traits_module.size_order(row)
            return (size, traits) if row.benchmark in BATCHED else (traits, size)

        return sorted(found, key=order)

    def _block(self, name: str, problems: list[_Line], wanted: Sequence[_Metric]) -> list[str]:
        """One backend's or layout's columns, as lines of one width."""
        cases = [line.get(name) for line in problems]
        good = [row for row in cases if row and measured(row)]
        metrics = [m for m in _METRICS if m in wanted and any(m.text(row) for row in good)]
        metrics = metrics or [_TIME] * bool(good)
        cells = [[m.text(row) if row and measured(row) else "" for m in metrics] for row in cases]
        for row, texts in zip(cases, cells, strict=True):
            if row and measured(row) and not any(texts):  # no rate, as for a zero-copy map
                texts[0] = _TIME.text(row)
        body = text_module.grid([[m.title for m in metrics], *cells], left=0)
        marks = ["", *(self._marks(line, name) for line in problems)]
        for at, row in enumerate(cases, 1):
            if not (row and measured(row)):
                body[at] = row.status if row else "-"
        name = text_module.one_line(name)
        size = max(map(text_module.width, [name, *body]))
        room = max(map(len, marks))
        body = [
            text_module.pad(text, size) + (f" {mark:{room}}" if room else "")
            for text, mark in zip(body, marks, strict=True)
        ]
        dashes = max(text_module.width(body[0]) - text_module.width(name) - 2, 0) // 2 * "-"
        title = f"{dashes} {name} {dashes}" if dashes else name
        return [text_module.pad(title, text_module.width(body[0]), left=True), *body]

    def _marks(self, line: _Line, name: str) -> str:
        row = line.get(name)
        if not (row and measured(row)):
            return ""
        marks = []
        for mark, column in ((_FASTEST, "time_s"), (_FASTEST_IN_TOTAL, "total_s")):
            times = [getattr(other, column) for other in line.values() if measured(other)]
            times = list(filter(known, times))
            if len(times) > 1 and getattr(row, column) == min(times):
                marks.append(mark)
        tags = columns_module.tags(row)
        marks += [mark for tag, mark in _MARKS.items() if tag in tags]
        self._used_marks.update(marks)
        return "".join(marks + sorted(self._letters.get(tag, "") for tag in tags))

    def _note_lines(self) -> Iterator[str]:
        """A note on all of a backend's cases names the backend, and any other gets a letter."""
        noted: dict[str, list[tuple[Row, str]]] = {}
        for row in filter(measured, self._cases):
            for note in columns_module.notes(row):
                noted.setdefault(note.partition(":")[0], []).append((row, note))
        letters = iter(string.ascii_lowercase)
        for tag, found in noted.items():
            if tag in _MARKS:
                continue
            texts = {note for _, note in found}
            text = texts.pop() if len(texts) == 1 else tag
            names = list(dict.fromkeys(solver(row) for row, _ in found))
            whole = sum(measured(row) for name in names for row in self._by_solver[name])
            if len(found) < whole:
                self._letters[tag] = next(letters, "?")
                yield from wrap(f"{self._letters[tag]}: {text}", GAP)
            else:
                yield from wrap(
                    f"{listed(sorted(names, key=traits_module.usual_order))}: {text}", GAP
                )


def _applies(metric: _Metric, cases: Sequence[Row]) -> bool:
    if metric is _COPY and cases[0].benchmark == "transfer":  # the bus limits the others
        return all(row.operation == "copy" for row in cases)
    if metric is _STREAMED:
        return any(
            columns_module.end_to_end(row.params) == "streamed" and measured(row) for row in cases
        )
    return metric not in (_TOTAL, _P99, _ENERGY, _POWER) or any(map(metric.text, cases))


def _sample(line: _Line) -> Row:
    return max(line.values(), key=measured)


def _stub(problems: Sequence[_Line], differing: Sequence[str]) -> list[str]:
    """The columns that say what each line is."""
    cases = [_sample(line) for line in problems]
    columns = {name: [TRAITS[name](row) for row in cases] for name in differing}
    if len(set(memories := [columns_module.end_to_end(row.params) for row in cases])) > 1:
        columns["memory"] = memories
    is_peak = cases[0].benchmark == "peak"  # its sizes are the probes' own, and tell nothing
    if not (is_peak and columns):
        columns["shape"] = [row.shape for row in cases]
    text_columns = len(columns)
    is_fft = cases[0].benchmark in BATCHED
    if is_fft:
        columns["rank"] = [f"{row.ndim}D" for row in cases]
    if is_fft or (not is_peak and any((row.batch or 1) > 1 for row in cases)):
        columns["batch"] = [str(row.batch or "auto") for row in cases]
    body = text_module.grid([list(columns), *zip(*columns.values(), strict=True)], text_columns)
    return [" " * text_module.width(body[0]), *body]


def _width(blocks: Sequence[Sequence[str]]) -> int:
    return sum(text_module.width(block[0]) + len(GAP) for block in blocks) - len(GAP)


def _beside(blocks: Sequence[Sequence[str]]) -> list[str]:
    return [GAP.join(parts) for parts in zip(*blocks, strict=True)]


def _messages(cases: Sequence[Row]) -> Iterator[str]:
    """Why cases have no figures, failures first."""
    name = traits_module.namer(cases)
    bad = sorted((r for r in cases if r.status != "ok"), key=lambda r: r.status == "unsupported")
    causes = list(grouped(bad, lambda row: (solver(row), row.status, row.message)).items())
    for (backend, status, message), group in causes[:_MOST_MESSAGES]:
        which = listed(map(name, sorted(group, key=traits_module.size_order)), 3)
        yield from wrap(f"{backend} {status} at {which}:", GAP)
        for part in message.splitlines():  # a build log keeps its lines
            yield from wrap(part, GAP * 2)
    if rest := causes[_MOST_MESSAGES:]:
        more = counted(sum(len(group) for _, group in rest), "more case")
        yield f"{GAP}and {more} without figures: an export has every message"
