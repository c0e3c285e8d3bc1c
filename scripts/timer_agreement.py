"""Compare `time_s` with a plain host-clock loop that shares no code with the measuring loop.

    python scripts/timer_agreement.py [--device gpu] [--backend builtin,vkfft]

It exits with status 1 if the two differ by more than 3% on work above 1 ms.
"""

import argparse
import statistics
import time

import numpy as np

import clbench
from clbench.backends import registry
from clbench.backends.protocol import Backend, Planned
from clbench.benchmarks.registry import Bench
from clbench.fft.model.problem import Problem
from clbench.measure.settings import Settings
from clbench.results.case import Case

SHAPES = [(4099,), (2**20,), (128, 128, 128)]
LIMIT = 0.03
LOOP_S = 0.04


def host_loop(backend: Backend, device: clbench.Device, shape: tuple[int, ...]) -> float:
    """The median of five long loops, on arrays of its own."""
    one = np.random.default_rng(1).random((*shape[1:], 2), np.float32).view(np.complex64)[..., 0]
    if backend.memory == "cuda":
        import cupy

        source, target = cupy.empty(shape, one.dtype), cupy.empty(shape, one.dtype)
        source[...] = cupy.asarray(one)
        wait = cupy.cuda.runtime.deviceSynchronize
    else:
        source = clbench.to_device(device, np.broadcast_to(one, shape))
        target = clbench.empty(device, shape, one.dtype)
        wait = device.queue.finish
    plan = backend.plan(Problem(shape, tuple(range(1, len(shape)))), source, target)
    execute = plan.execute if isinstance(plan, Planned) else plan

    def loop(count: int) -> float:
        wait()
        start = time.perf_counter()
        for _ in range(count):
            execute()
        wait()
        return (time.perf_counter() - start) / count

    loop(1)
    count = max(1, round(LOOP_S / loop(1)))
    return statistics.median(loop(count) for _ in range(5))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device")
    parser.add_argument("--backend", help="default: all that use the device's timer")
    parser.add_argument("--mib", type=int, help="of input; default: 1024 on a GPU, else 64")
    options = parser.parse_args()
    device = clbench.open_device(options.device)
    info = device.info
    mib = options.mib or (1024 if info.kind == "gpu" else 64)
    bench = Bench(info, Settings(working_set=mib * 2**20), device)
    names = options.backend and options.backend.split(",")
    backends = registry.resolve(names)[0] if names else registry.available(info)

    print(f"{info.name}, {mib} MiB\nbackend  shape        timer   time_s (ms)  host (ms)  ratio")
    agreed = True
    for shape in SHAPES:
        for backend in (one for one in backends if one.memory != "host"):
            kind = "c2c", "forward", "single", "interleaved", "out"
            record = bench.run(Case("fft", "fft", backend.name, shape, None, *kind))
            label = f"{backend.name:8} {record.case.shape_text:12}"
            if record.status != "ok" or not record.batch:
                print(label, record.status, record.message)
                agreed = False
                continue
            ours = 1e3 * statistics.median(record.samples)
            host = 1e3 * host_loop(backend, device, (record.batch, *shape))
            agreed &= ours < 1 or abs(ours / host - 1) <= LIMIT
            print(f"{label} {record.timer:7} {ours:11.4f} {host:10.4f} {ours / host:6.3f}")
    return 0 if agreed else 1


if __name__ == "__main__":
    raise SystemExit(main())
