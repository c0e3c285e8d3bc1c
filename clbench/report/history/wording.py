"""A history in words and tables. The terminal, Markdown and the page print the same."""

from collections.abc import Iterator, Sequence

from clbench.analysis import traits
from clbench.analysis.history.changes import Change, Traced, Track
from clbench.analysis.history.newest import Failure, Newest
from clbench.analysis.history.steps import LASTING
from clbench.analysis.metrics import METRICS
from clbench.report.names import Names
from clbench.report.table import Column, Table
from clbench.report.text.words import counted, listed, one_line, shortened
from clbench.results.frame.row import Row, grouped

_HEX = frozenset("0123456789abcdef")
_LONGEST_NAME, _LONGEST_SENTENCE = 24, 500
_MOST_LISTED = 30
_NOISY = 0.08
_NOT_YET = "It has not lasted yet: measure again to rule out a bad run."


class Wording:
    def __init__(self, found: Traced, now: Newest, empty: Sequence[str]) -> None:
        """`empty` names the runs that hold no case."""
        self.found, self._now, self._empty = found, now, empty
        self._metric = METRICS[found.metric]
        lines = [track.line for track in found.tracks]
        self.names = Names([self.placed(t, row) for t in found.tracks for row in t.line.cases])
        self._machines = len({line.machine for line in lines}) > 1
        self._benchmarks = len({line.benchmark for line in lines}) > 1
        self._has_commits = any(run.commit for run in found.runs)
        self._short = _short_commits([run.commit or run.name for run in found.runs])

    @staticmethod
    def placed(track: Track, row: Row) -> Row:
        """A row as `names` knows it: on its machine, whichever device and run it came from."""
        return row._replace(device=track.line.machine, run="")

    def who(self, track: Track) -> str:
        line = track.line
        origin = self.names.origin(self.placed(track, line.cases[0]))
        benchmark = f" {line.benchmark}" * self._benchmarks
        return line.backend + benchmark + f" on {origin}" * self._machines

    def commit(self, run: int) -> str:
        """Or the name of a run that has none."""
        moment = self.found.runs[run]
        return self._short[moment.commit or moment.name]

    def day(self, run: int) -> str:
        time = self.found.runs[run].time
        return f"{time:%Y-%m-%d}" if time else ""

    def when(self, run: int) -> str:
        kind = "commit" if self.found.runs[run].commit else "run"
        return f"{kind} {self.commit(run)}" + f" ({self.day(run)})" * bool(self.day(run))

    def scope(self) -> str:
        runs, tracks = self.found.runs, self.found.tracks
        days = dict.fromkeys(map(self.day, (0, -1))) if all(run.time for run in runs) else {}
        span = f" {'from' if len(days) > 1 else 'on'} {' to '.join(days)}" * bool(days)
        cases = [self.placed(track, row) for track in tracks for row in track.line.cases]
        devices = listed(map(self.names.origin, cases), 4)
        what = f"{counted(len(cases), 'case')}{f' on {devices}' * bool(devices)}"
        return f"{counted(len(runs), 'run')}{span}, of {what} ({traits.shared(cases)[:160]})."

    def answer(self) -> tuple[str, str]:
        """What matters most, and what goes with it."""
        changes = self.found.changes
        if not (slower := [one for one in changes if one.slowdown > 0 and one.undone is None]):
            return self._newest_answer() or self._calm_answer()
        return self._told(max(slower, key=lambda one: (one.cause == "code", one.step.sizes.sum())))

    def _newest_answer(self) -> tuple[str, str] | None:
        jumps, failures = self._now.jumps, self._now.failures
        if failures:
            first = min(one.first for one in failures)
            cases = counted(len(failures), "case")
            return f"{cases} broke, from {self.when(first)} on", "no slowdown is lasting."
        if jumps:
            headline, reason = self._told(max(jumps, key=lambda one: one.step.sizes.sum()))
            return headline, f"{reason} {_NOT_YET}"
        return None

    def _calm_answer(self) -> tuple[str, str]:
        changes = self.found.changes
        if not changes and self.found.longest < 2 * LASTING:
            return "Too few runs to tell", f"a change shows with {LASTING} runs on each side of it."
        if not changes:
            return "No lasting change", "no backend or case moved by 5% or more, beyond its noise."
        if any(one.undone == changes[-1].first for one in changes):
            return "No slowdown is left", f"the last was undone in {self.when(changes[-1].first)}."
        return self._told(changes[-1])

    def _told(self, main: Change) -> tuple[str, str]:
        way = self._metric.worse if main.slowdown > 0 else self._metric.less
        amount = f"{abs(main.slowdown):.0%} {way}"
        headline = f"{self.who(main.track)} takes {amount} since {self.when(main.first)}"
        count = len(self.found.changes)
        others = f" There are {count:,} lasting changes." * (count > 1)
        return headline, f"that holds for {self._cases(main)}. {self._why(main)}{others}"

    def _why(self, change: Change) -> str:
        runs, before = self.found.runs, self.when(change.before)
        if change.differences:
            what = listed(map(str, change.differences), 3)
            both = len({runs[change.before].commit, runs[change.first].commit} - {""}) > 1
            also = f" The code changed too: to rule it out, measure {before} again." * both
            return f"It came with a change of {change.cause} ({what}).{also}"
        if change.cause == "code":
            return f"Only the code is known to differ from {before}.{self._all_alike(change)}"
        if runs[change.first].commit and runs[change.before].commit:
            return "The run before had the same commit and setup, so the cause is not recorded."
        return f"The setup is that of {before}, and no commits tell whether the code is."

    def _all_alike(self, change: Change) -> str:
        machine = change.track.line.machine
        beside = [one for one in self.found.tracks if one.line.machine == machine]
        alike = {
            id(one.track)
            for one in self.found.changes
            if one.first == change.first and one.slowdown * change.slowdown > 0
        }
        every = len({one.line.backend for one in beside}) > 1 and alike >= set(map(id, beside))
        return " But every backend moved with it, which points to the machine." * every

    def _cases(self, change: Change, noun: bool = True) -> str:
        """`all 14 cases`, or `2 of 14 cases (64 and 128)`."""
        line, touched = change.track.line, change.cases
        count = max(len(touched), sum(row.measured for row in line.runs[change.first].values()))
        if count > 1 and len(touched) == count:
            return f"all {count:,}" + " cases" * noun
        names = listed(map(traits.namer(line.cases), touched), 4)
        return f"{len(touched):,} of {counted(count, 'case') if noun else count} ({names})"

    def table(self) -> Table | None:
        rows = []
        for one in self.found.changes:
            cause = one.cause
            if one.differences:
                what = listed(map(str, one.differences), 3)
                cause = what if one.differences[0].title == cause else f"{cause} ({what})"
            cause += "" if one.undone is None else f"; undone in {self.commit(one.undone)}"
            when = self.commit(one.first), self.commit(one.before), self.day(one.first)
            what = self._cases(one, noun=False)
            rows.append([*when, self.who(one.track), f"{one.slowdown:+.0%}", what, cause])
        titles = "commit" if self._has_commits else "run", "after", "date", "backend"
        columns = [*map(Column, titles), Column(self.found.metric, figures=True)]
        return Table([*columns, Column("cases"), Column("cause")], rows) if rows else None

    def colours(self) -> list[str]:
        """Of the table's rows."""
        rows = (self.placed(one.track, one.cases[0]) for one in self.found.changes)
        return [self.names.series(row).colour for row in rows]

    def slowdown(self, change: Change, amount: float) -> str:
        start = f"{self.who(change.track)} takes {amount:.0%} {self._metric.worse}"
        said = f"{start} in {self._cases(change)}, since {self.when(change.first)}."
        if change.differences:
            said += f" That came with {listed(map(str, change.differences), 3)}."
        return said + f" {_NOT_YET}" * any(change is jump for jump in self._now.jumps)

    def failures(self) -> Iterator[str]:
        def kind(one: Failure) -> tuple[object, ...]:
            return id(one.track), one.first, one.case.status

        for alike in grouped(self._now.failures, kind).values():
            track, case, first = alike[0]
            names = listed(map(traits.namer(track.line.cases), (one.case for one in alike)), 4)
            state = f"was ok, and is {case.status} since {self.when(first)}"
            yield f"{self.who(track)} at {names} {state}{f': {case.message}' * bool(case.message)}."

    def newest(self) -> list[str]:
        jumps = (self.slowdown(one, one.slowdown) for one in self._now.jumps)
        return limited([*self.failures(), *jumps])

    def notes(self) -> list[str]:
        return limited([*self._gone(), *self._setups(), *self._doubts()])

    def _gone(self) -> Iterator[str]:
        current, lacking = set(map(id, self._now.tracks)), []
        for track in self._now.tracks:
            runs = track.line.runs
            *earlier, last = runs
            if earlier and (gone := sorted(runs[earlier[-1]].keys() - runs[last].keys())):
                names = map(traits.namer(track.line.cases), (track.line.cases[at] for at in gone))
                lacking.append(f"{self.who(track)} at {listed(names, 3)}")
        if lacking:
            yield f"The newest run lacks what the one before had: {listed(lacking, 3)}."
        if stopped := [track for track in self.found.tracks if id(track) not in current]:
            lasts = (
                f"{self.who(one)} (last in {self.commit(max(one.line.runs))})" for one in stopped
            )
            yield f"No longer measured: {listed(lasts, 4)}."

    def _setups(self) -> Iterator[str]:
        told = {str(one) for change in self.found.changes for one in change.differences}
        every = sorted(
            (run, str(one))
            for track in self.found.tracks
            for run, own in track.setups.items()
            for one in own
        )
        for run, own in grouped(every, lambda pair: pair[0]).items():
            if what := listed((text for _, text in own if text not in told), 3):
                yield f"The setup changed at {self.when(run)}, and no lasting change shows: {what}."

    def _doubts(self) -> Iterator[str]:
        for track in self.found.tracks:
            if track.noise > _NOISY and len(track.measured()) >= 2 * LASTING:
                yield (
                    f"{self.who(track)} varies by {track.noise:.0%} from run to run, so a change "
                    "of a few times that may be missed: use more rounds, or a quieter machine."
                )
        if undated := [run.name for run in self.found.runs if not run.time]:
            yield f"Runs are in the order named, as there is no date in {listed(undated, 3)}."
        if self._empty:
            yield f"There is no case in {listed(self._empty, 3)}."


def limited(sentences: Sequence[str]) -> list[str]:
    shown = [one_line(text)[:_LONGEST_SENTENCE] for text in sentences[:_MOST_LISTED]]
    more = len(sentences) - len(shown)
    return shown + [f"And {more:,} more."] * bool(more)


def _short_commits(names: Sequence[str]) -> dict[str, str]:
    """Hashes are cut as git cuts them: to 7 digits, or as many as tell them apart."""
    hashes = {name for name in names if len(name) >= 40 and _HEX.issuperset(name)}
    digits = 7
    while len({name[:digits] for name in hashes}) < len(hashes):
        digits += 1
    others = shortened((name for name in names if name not in hashes), _LONGEST_NAME)
    return others | {name: name[:digits] for name in hashes}
