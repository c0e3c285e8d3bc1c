"""A harness whose every step takes a known time, and the measuring loop around it."""

import time
from unittest import mock

from fft_cases import fft_case

from clbench.measure.harness import Errors, Harness
from clbench.measure.host import host_info
from clbench.measure.loop import measure
from clbench.measure.session import Session
from clbench.measure.settings import Settings


class Ticking(Harness):
    """Each step takes a known time on a clock that moves only here."""

    timer = "host"
    flops = bytes = 1.0

    def __init__(self, errors=(1e-7, 2e-7)):
        super().__init__()
        self.now, self.steps, self.errors = 0.0, [], list(errors)

    def step(self, name, seconds):
        self.steps.append(name)
        self.now += seconds

    def allocate(self):
        self.step("allocate", 1)

    def plan(self):
        self.step("plan", 2)

    def upload(self):
        self.step("upload", 3)

    def poison(self):
        self.step("poison", 4)

    def restore(self):
        self.step("restore", 5)

    def execute(self):
        self.step("execute", 3e-4 if "execute" in self.steps else 10)

    def error(self):
        self.step("error", 6)
        error = self.errors.pop(0)
        return Errors(error, error) if isinstance(error, float) else error

    def release(self):
        self.step("release", 7)


def run(harness, precision="single", monitor=None, **settings):
    session = Session(host_info(), Settings(**settings))
    session.monitor = monitor
    with mock.patch.object(time, "perf_counter", lambda: harness.now):
        return measure(harness, fft_case("made-up", precision=precision), 23, session)
