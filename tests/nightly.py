"""Made-up nightly histories."""

import hashlib
from datetime import UTC, datetime, timedelta

import numpy as np
from made_up import fft

from clbench.results.file import encode
from clbench.results.record import Run

SIZES = [2**power for power in range(6, 20)]


def commit_of(night):
    return hashlib.sha1(b"%d" % night).hexdigest()


def nights(folder, count, slower=lambda *_: 1, header=lambda night: {}, seed=0, **how):
    """A file for each night, of 14 sizes on two backends with 5% noise.

    `slower(night, backend, size)` gives a factor on a case's time, its status, or None to leave it
    out. `header(night)` gives fields of the run or of its device.
    """
    rng, paths = np.random.default_rng(seed), []
    how = {"noise": 0.05, "shared": 0, "outliers": 0.02, "stem": "night", "sizes": SIZES} | how
    folder.mkdir(exist_ok=True)
    for night in range(count):
        date = datetime(2026, 3, 1, 2, tzinfo=UTC) + timedelta(night)
        run = {"date": date.isoformat(), "commit": commit_of(night), "seed": 0, "options": {}}
        run["versions"] = {"clbench": "1.0", "pyvkfft": "2025.1"}
        given = header(night)
        run |= {name: given.pop(name) for name in given.keys() & {*run, "label", "method"}}
        device = {"name": "GPU", "kind": "gpu", "driver": "550.1"} | given
        records, shared = [], rng.normal(0, how["shared"])
        for backend, speed in (("builtin", 1), ("vkfft", 1.3)):
            for size in how["sizes"]:
                time = 1e-6 * size * speed * np.exp(shared + rng.normal(0, how["noise"]))
                time *= rng.uniform(1.2, 3) if rng.random() < how["outliers"] else 1
                if isinstance(factor := slower(night, backend, size), str):
                    records.append(fft(size, 0, backend, status=factor, device=device["name"]))
                elif factor:
                    records.append(fft(size, time * factor, backend, device=device["name"]))
        entries = Run(devices={device["name"]: device}, **run), *records
        paths.append(folder / f"{how['stem']}{night}.jsonl")
        paths[-1].write_bytes(b"".join(map(encode, entries)))
    return paths


def step(first, factor=1.2, backend="builtin", sizes=SIZES, end=None):
    """For `slower`."""

    def slower(night, name, size):
        hit = first <= night < (end or night + 1) and backend in (name, "all") and size in sizes
        return factor if hit else 1

    return slower
