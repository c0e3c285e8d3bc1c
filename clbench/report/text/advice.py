"""What `advise` prints."""

from collections.abc import Iterator, Sequence

from clbench.analysis.advice import Advice, advise, is_padding, points
from clbench.analysis.metrics import amount
from clbench.base.units import format_bytes, format_seconds
from clbench.report.names import Names
from clbench.report.table import Table, titled
from clbench.report.text.caveats import was_wrong
from clbench.report.text.terminal import joined, table_lines, wrap
from clbench.report.text.words import listed
from clbench.results.frame.row import Row
from clbench.results.load import Results

_COMPLEX_BYTES = {"half": 4, "single": 8, "double": 16}
_DOUBTS = {
    "noise": " The gain is within the noise: measure more rounds to tell.",
    "one round": " One round cannot tell that from noise: measure with --rounds 5.",
}


def advice_text(results: Results, shape: str, metric: str, candidates: Sequence[str] = ()) -> str:
    cases = results.cases
    wording = _Wording(results, shape, metric)
    lines = [line for one in advise(cases, shape, metric) for line in wording.lines(one)]
    if not any(row.status == "ok" and row.shape == shape for row in cases):
        reasons = (f"unsupported: {row.message}" for row in cases if row.status == "unsupported")
        lines += wrap(*dict.fromkeys(reasons))
    present = {row.shape for row in cases if row.status != "unsupported"}
    if absent := listed(other for other in candidates if other not in present):
        lines += wrap(f"Not measured: {absent}.")
    return joined(lines)


class _Wording:
    def __init__(self, results: Results, shape: str, metric: str) -> None:
        self._shape, self._metric, self._wrong = shape, metric, results.wrong
        self._origin = Names(results.cases).origin
        self._devices = set(map(self._origin, results.cases))
        self._several = len(self._devices) > 1

    def lines(self, advice: Advice) -> list[str]:
        question = ", ".join(filter(None, (self._shape, advice.question)))
        title = " on ".join(filter(None, (question, *(() if self._several else self._devices))))
        table = table_lines(self._table(advice))
        return [*wrap(title), "", *table, "", *wrap(*self._sentences(advice)), ""]

    def _table(self, advice: Advice) -> Table:
        names = ["shape", "backend", "layout", *["device"] * self._several]
        body = []
        for row in advice.timed:
            gain = f"{self._time(advice.plain) / self._time(row):.2f}x" if advice.plain else ""
            cells = [row.shape, row.solver, row.layout, self._origin(row)][: len(names)]
            body.append([*cells, format_seconds(self._time(row)), gain, self._extra(row)])
        titles = [*names, f"{self._metric}/FFT", "speed-up", "extra memory"]
        return Table(titled(titles, len(names)), body)

    def _sentences(self, advice: Advice) -> Iterator[str]:
        plain, padded = advice.plain, advice.padded
        yield f"Best as it stands: {self._choice(plain) if plain else 'none was timed'}."
        if padded:
            pads = is_padding(self._shape, padded.shape)
            change = "Padding" if pads else "Another size"
            verdict = f" {change} does not pay." if plain else ""
            if plain and advice.verdict != "no gain":
                gain = self._time(plain) / self._time(padded)
                verdict = (
                    f" That is {gain:.2f}x as fast, not counting the copy into the other array."
                )
            yield (
                f"Best {'with padding' if pads else 'of another size'}: {padded.shape}, "
                f"{self._choice(padded, f', for {self._extra(padded)} of memory')}."
                f"{verdict}{_DOUBTS.get(advice.verdict, '')}"
            )
            suits = " That suits convolution, and not exact frequency bins." * pads
            yield (
                f"{change} changes the frequency grid: the result is not the transform of "
                f"{self._shape} points.{suits}"
            )
        if advice.fast_shape != self._shape:
            absent = all(row.shape != advice.fast_shape for row in advice.timed)
            offer = f"clbench.fft.next_fast_len gives {advice.fast_shape}"
            yield f"{offer}{', which was not measured' * absent}."
        for row in advice.failed:
            yield f"Not ranked: {row.solver} at {row.shape} is {row.status} ({row.message})"

    def _choice(self, row: Row, cost: str = "") -> str:
        who = ", ".join(filter(None, (row.solver, row.layout)))
        where = f" on {self._origin(row)}" * self._several
        time = format_seconds(self._time(row))
        return f"{who}{where}, {time} a transform{cost}{was_wrong([row], self._wrong)}"

    def _time(self, row: Row) -> float:
        return amount(row, self._metric)

    def _extra(self, row: Row) -> str:
        """In one array of one transform."""
        extra = row.points - points(self._shape)
        size = _COMPLEX_BYTES.get(row.precision, 0) // (1 if row.transform == "c2c" else 2)
        in_bytes = f" ({format_bytes(abs(extra) * size)})" if size else ""
        return f"{extra / points(self._shape):+.1%}{in_bytes}" if extra else "none"
