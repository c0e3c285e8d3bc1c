"""The one loop that every benchmark and backend goes through. `docs/method.md` explains it."""

import contextlib
import math
import statistics
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

from clbench.base.units import format_bytes
from clbench.measure.driver_cache import CacheWatch
from clbench.measure.harness import Errors, Harness, WrongResultError
from clbench.measure.monitors import clock_mhz, throttle_notes
from clbench.measure.sampling import Sampler, Samples
from clbench.measure.session import Session
from clbench.results.case import Case
from clbench.results.record import Record

W = TypeVar("W", bound=Harness)


def measure(harness: Harness, case: Case, batch: int, session: Session) -> Record:
    """An `ok` or a `wrong` record. The harness is released, whatever happens."""
    with releasing(harness):
        return _Measurement(harness, case, batch, session).run()


@contextlib.contextmanager
def releasing(harness: W) -> Iterator[W]:
    try:
        yield harness
    except BaseException:
        # A spoiled context fails again here, and the first error is the one that tells why.
        with contextlib.suppress(Exception):
            harness.release()
        raise
    harness.release()


class _Measurement:
    def __init__(self, harness: Harness, case: Case, batch: int, session: Session) -> None:
        self._harness = harness
        self._case = case
        self._batch = batch
        self._session = session
        self._sampler = Sampler(harness, session)
        self._phases: dict[str, float] = {}
        self._errors: list[Errors] = []

    def run(self) -> Record:
        try:
            record = self._verified_samples()
        except WrongResultError as fault:
            record = Record(self._case, "wrong", message=str(fault))
        harness = self._harness
        phases = {**self._phases, **harness.phases}
        known = self._errors if all(math.isfinite(one.l2) for one in self._errors) else []
        return replace(
            record,
            batch=self._batch,
            notes=(*harness.notes, *record.notes),
            error=max((float(one.l2) for one in known), default=None),
            max_error=max((float(one.element) for one in known), default=None),
            phases={name: seconds for name, seconds in phases.items() if seconds is not None},
            details=harness.details,
        )

    def _verified_samples(self) -> Record:
        harness, sampler = self._harness, self._sampler
        self._set_up()
        self._verify("")
        self._phase("download", "download")

        taken = sampler.time()
        on_events = taken.timer == "opencl"
        kernels = (
            sampler.kernels(statistics.median(taken.seconds)) if on_events else harness.parts()
        )

        sampler.restore()
        harness.poison()
        harness.execute()
        self._verify(" after timing, though the first execution was right")

        totals: tuple[float, ...] = ()
        if round_trip := harness.round_trip():
            totals = sampler.time_on_host(round_trip)
            self._verify(" end to end")
        clock = clock_mhz(taken.polls)
        return Record(
            self._case,
            "ok",
            notes=self._notes(taken),
            timer=taken.timer,
            samples=taken.seconds,
            repeats=taken.repeats,
            total_samples=totals,
            flops=harness.flops,
            bytes=harness.bytes,
            kernels=kernels,
            readings=taken.readings | ({"clock_mhz": clock} if clock else {}),
        )

    def _set_up(self) -> None:
        harness = self._harness
        if harness.timer == "opencl":
            self._session.timer("opencl")  # opening the device belongs to no phase
        self._phase("alloc", "allocate")
        cache = CacheWatch("" if harness.timer == "host" else self._session.info.platform)
        with cache:
            self._phase("plan", "plan")
        self._phase("upload", "upload")
        harness.poison()
        with cache:  # drivers compile lazily
            first = self._sampler.host.bracket(harness.execute)
        if "plan" in self._phases:
            self._phases["plan"] += first
            if cache.cold is not None:
                harness.details.setdefault("cold_plan", cache.cold)

    def _phase(self, name: str, method: str) -> None:
        """Time a method of the harness, if it has its own."""
        if getattr(type(self._harness), method) is not getattr(Harness, method):
            self._phases[name] = self._sampler.host.bracket(getattr(self._harness, method))

    def _verify(self, when: str) -> None:
        self._sampler.finish()
        errors = self._harness.error()
        if errors is None:
            return
        self._errors.append(errors)
        tolerance = self._harness.tolerance
        if tolerance is None:
            tolerance = self._session.settings.tolerance_for(self._case.precision)
        if not math.isfinite(errors.l2):
            raise WrongResultError(f"a value is not finite or was never written{when}")
        if errors.l2 > tolerance:
            raise WrongResultError(f"relative error {errors.l2:.2g} is above {tolerance:g}{when}")
        # A spike's own rounding may be far above the RMS's, so it sets the bar where there is one.
        if errors.element > (
            limit := tolerance * max(self._harness.element_tolerances, errors.crest)
        ):
            raise WrongResultError(
                f"an element is off by {errors.element:.2g} of the RMS, above {limit:.2g}{when}"
            )

    def _notes(self, taken: Samples) -> tuple[str, ...]:
        harness, cache = self._harness, self._session.info.cache_memory
        notes = [*taken.notes, *throttle_notes(taken.polls)]
        if not self._errors:
            notes.append("unverified")
        resident = None if self._session.settings.cold_cache else harness.resident_bytes
        if resident is not None and resident <= cache:
            notes.append(f"fits in cache: {format_bytes(resident)} of data")
        if taken.launch_bound and harness.notes_launch_cost:
            notes.append("launch-bound: this mostly times Python and the driver")
        if taken.timer != harness.timer:
            notes.append("host clock: the device's timer disagreed with it")
        return tuple(notes)
