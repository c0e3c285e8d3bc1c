"""Which device measures which case, and in what order. No device is touched here."""

import itertools
import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from clbench.base.errors import InputError
from clbench.measure.host import is_host
from clbench.opencl.drivers.nvidia import runs_cuda
from clbench.results.case import Case
from clbench.sweep.devices import RunDevice
from clbench.sweep.request import MAX_CASES, SweepRequest, check_case_count

Agenda = dict[str, list[Case]]  # a device's label -> its cases


@dataclass(frozen=True)
class Task:
    device: str
    round: int
    case: Case | None  # None asks for the device's peaks
    batch: int | None = None  # of an automatic case that ran before


def agenda_of(request: SweepRequest, devices: Sequence[RunDevice]) -> Agenda:
    """Each device's cases, once each. A rank that can run none gets one, to report the reason."""
    cases: dict[str, dict[Case, None]] = {device.label: {} for device in devices}
    for device in devices:
        if device.info is None or not device.chosen:
            continue
        cpu = next((d for d in (device, *devices) if _is_cpu_beside(d, device)), device)
        # With no device to take them, named backends stay on the host entry, whose rows say why.
        elsewhere = is_host(device.info) and any(_is_device_beside(d, device) for d in devices)
        is_card = device.info.kind == "gpu" and runs_cuda(device.info.vendor)
        on_host = request.host_backends - request.also_on_cuda if is_card else request.host_backends
        for case in itertools.islice(request.cases(device.info), MAX_CASES + 1):
            if not (elsewhere and case.backend in request.device_backends):
                cases[(cpu if case.backend in on_host else device).label][case] = None
        check_case_count(len(cases[device.label]), "these options")
    first = next(itertools.chain.from_iterable(cases.values()), None)
    if first is None:
        raise InputError("no case is left: choose a backend that `clbench devices` lists here")
    working = {device.rank for device in devices if cases[device.label]}
    cases |= {d.label: {first: None} for d in devices if d.chosen and d.rank not in working}
    return {label: list(found) for label, found in cases.items() if found}


def _is_cpu_beside(candidate: RunDevice, device: RunDevice) -> bool:
    return candidate.rank == device.rank and candidate.hardware == "cpu"


def _is_device_beside(candidate: RunDevice, device: RunDevice) -> bool:
    info = candidate.info
    return candidate.rank == device.rank and info is not None and not is_host(info)


def problem_of(case: Case) -> Case:
    """What the cases that are set side by side have in common."""
    kept = tuple(pair for pair in case.params if pair[0] in ("filter", "mode", "input", "window"))
    return replace(case, backend="", layout="", params=kept)


def _by_problem(cases: Iterable[Case]) -> dict[Case, list[Case]]:
    groups: dict[Case, list[Case]] = {}
    for case in cases:
        groups.setdefault(problem_of(case), []).append(case)
    return groups


def shuffled(cases: Iterable[Case], rng: random.Random) -> list[Case]:
    """A problem's cases stay together, so that they share a reference and any drift."""
    groups = list(_by_problem(cases).values())
    rng.shuffle(groups)
    return [case for group in groups for case in rng.sample(group, len(group))]


def round_robin(agenda: Agenda, devices: Sequence[RunDevice], owners: Mapping[Case, str]) -> Agenda:
    """Give each problem to the next device that has it, or to the one that `owners` names.

    A problem's cases and rounds so stay on one device, where they can be compared and merged.
    """
    result: Agenda = {}
    working = [d for d in devices if d.info is not None and d.label in agenda]
    for chosen in (True, False):
        labels = [device.label for device in working if device.chosen == chosen]
        groups = _by_problem(agenda[labels[0]] if labels else ())
        for (problem, group), next_label in zip(groups.items(), itertools.cycle(labels)):
            owner = owners.get(problem)
            result.setdefault(owner if owner and owner in labels else next_label, []).extend(group)
    return result | {d.label: agenda[d.label] for d in devices if d.info is None}
