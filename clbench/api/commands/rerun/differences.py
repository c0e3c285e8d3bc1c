"""What a rerun will do differently from the run that it repeats."""

from collections.abc import Iterator
from dataclasses import asdict

from clbench.analysis.differences import between
from clbench.results.file import ResultFile
from clbench.results.frame.row import Row
from clbench.results.record import Run
from clbench.sweep.sweep import Sweep


def differences(old: ResultFile, sweep: Sweep) -> list[str]:
    return list(dict.fromkeys([*_of_devices(old.run, sweep.run), *_of_code(old, sweep)]))


def _of_devices(old: Run, new: Run) -> Iterator[str]:
    """In the words of `compare`. Each device is set against the old one that is most like it."""
    infos = {"old": asdict(old), "new": asdict(new)}
    before, paired = _rows("old", old), set()
    for row in _rows("new", new) if before else ():
        like = [one for one in before if one.device == row.device]
        like += [one for one in before if one.device_kind == row.device_kind] + before
        paired.add(like[0].device)
        yield from between(like[0], row, infos)
    yield from (f"{one.device} is not measured" for one in before if one.device not in paired)


def _rows(name: str, run: Run) -> list[Row]:
    return [
        Row(
            run=name,
            device=label,
            device_model=info.get("name", label),
            device_kind=info.get("kind", ""),
            host=info.get("host", ""),
        )
        for label, info in run.devices.items()
    ]


def _of_code(old: ResultFile, sweep: Sweep) -> Iterator[str]:
    if old.run.commit not in ("", sweep.run.commit):
        yield f"commit: {old.run.commit} -> {sweep.run.commit or 'none'}"
    settings = (run.options.get("settings", {}) for run in (old.run, sweep.run))
    if len({one.get("kernel_digest") for one in settings}) > 1:
        yield "the kernel's source, or its --arg, --global, --flops or --bytes"
    for backend, before in {r.case.backend: r.conditions for r in old.records}.items():
        now = sweep.conditions.get(backend, {})
        changed = (key for key in before if now.get(key, before[key]) != before[key])
        yield from (f"the {key} of {backend}" for key in changed if not key.startswith("version"))
