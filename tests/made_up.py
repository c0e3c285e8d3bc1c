"""Result files with made-up times, for tests of what is computed from them."""

import io
import math
from contextlib import redirect_stderr, redirect_stdout

from clbench.cli import main
from clbench.results.case import Case
from clbench.results.file import encode
from clbench.results.record import KernelTime, Peaks, Record, Run

# Text that a page, a spreadsheet, a terminal, Markdown or Matplotlib would like to interpret.
TRICKY = ("<script>alert(1)</script>", "=1+1", "[bold]", "a|b", "$x_1$")


def fft(shape=1024, time=1e-3, backend="builtin", *, batch=None, ran=100, **fields):
    """A record. `batch` is what was asked for, and `ran` what an automatic one became."""
    shape = (shape,) if isinstance(shape, int) else shape
    case = {"transform": "c2c", "direction": "forward", "precision": "single"}
    case |= {"layout": "interleaved", "placement": "out", "params": ()}
    case |= {"benchmark": "fft", "operation": "fft"}
    case |= {name: fields.pop(name) for name in case.keys() & fields.keys()}
    points, ran = math.prod(shape), batch or ran
    record = {"status": "ok", "device": "GPU", "batch": ran, "timer": "opencl", "error": 2e-7}
    record |= {"flops": 5 * points * math.log2(points) * ran, "bytes": 16 * points * ran}
    record |= {"samples": (time,) * 6 if fields.get("status", "ok") == "ok" else ()}
    return Record(Case(backend=backend, shape=shape, batch=batch, **case), **record | fields)


def rounds(times, shape=1024, backend="builtin", **fields):
    return [fft(shape, time, backend, round=at, **fields) for at, time in enumerate(times)]


def spread(shape, ranks, time, backend="builtin", kind="slab", **fields):
    """A distributed transform, of whose time the exchange takes a quarter."""
    shares = {"transform": 0.5, "packing": 0.25, "staging": 0, "exchange": 0.25}
    phases = tuple(KernelTime(name, share * time, 0, 0) for name, share in shares.items())
    details = {"grid": str(ranks), "rank_bytes": 16 * math.prod(shape) // ranks}
    params = (("distributed", kind), ("ranks", str(ranks)))
    fields = {"params": params, "kernels": phases, "details": details} | fields
    return fft(shape, time, backend, batch=1, **fields)


def write(path, records, *, label="", models=None, versions=None, copy_gbps=1000, **device):
    """`models` maps a device's label to its model, which is otherwise the label."""
    labels = dict.fromkeys(record.device for record in records)
    devices = {
        name: {"name": (models or {}).get(name, name), "kind": "gpu", "driver": "1.0", **device}
        for name in labels
    }
    run = Run("2026-01-02T03:04:05Z", 1, devices, versions or {"clbench": "0.1"}, {}, label)
    peaks = [Peaks(name, copy_gbps, 50_000, 25_000) for name in labels if copy_gbps]
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"".join(map(encode, [run, *peaks, *records])))
    return path


def command(*words):
    """Runs clbench in this process, and gives its exit status, output and errors."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        status = main(list(map(str, words)))
    return status, out.getvalue(), err.getvalue()


def refusal(*words):
    """The one line with which a command refuses its input."""
    status, out, err = command(*words)
    assert (status, out, err.count("\n")) == (2, "", 1)
    return err


def machines(folder, count, backends=("builtin", "vkfft"), name="Accelerator {}", **fields):
    """A file for each of `count` devices, with every figure. Their sizes overlap in part.

    Device 0 is the fastest, device 1 has the quickest transfers, and the last uses least energy.
    """
    kernels = (KernelTime("rows", 1e-3, 1, 1), KernelTime("columns", 2e-3, 1, 1))
    return [
        write(
            folder / f"machine{at}.jsonl",
            [
                fft(
                    4 ** (power + at % 2),
                    time := 1e-3 * (at + 1) * (1 + place / 2),
                    backend,
                    device=name.format(at),
                    total_samples=(time + (0.1 if at == 1 else 1),),
                    readings={"energy_j": (count - at) * (1 + place / 2)},
                    kernels=kernels * (place == 0),
                    phases={"plan": 0.1},
                    **fields,
                )
                for place, backend in enumerate(backends)
                for power in range(3, 8)
            ],
            copy_gbps=1000 + at,
        )
        for at in range(count)
    ]
