"""Sentences on devices of the same model."""

from collections.abc import Iterator, Sequence

from clbench.analysis.slow_devices import Standing, standings
from clbench.report.text.words import counted, listed
from clbench.results.frame.columns import Row, known


def same_model_sentences(cases: Sequence[Row]) -> Iterator[str]:
    for devices in standings(cases):
        laggards = sorted((one for one in devices if one.lags), key=lambda one: -one.slowdown)
        for one in laggards:
            if one.reliably_slower:
                lo, hi = one.difference.interval()
                interval = f" (95% interval {1 / hi:.2f} to {1 / lo:.2f})" if known(lo) else ""
                yield (
                    f"{_name(one)} is reliably slower than the others of its model: it takes "
                    f"{1 + one.slowdown:.2f}x their time{interval}, "
                    f"over {counted(one.cases, 'case')}."
                )
        if doubtful := [one for one in laggards if not one.reliably_slower]:
            which = listed(f"{_name(one)} took {1 + one.slowdown:.2f}x" for one in doubtful)
            why = "that is within the noise" if _tested(doubtful) else "one round proves nothing"
            yield f"{which} the time of the others of its model, but {why}: measure more rounds."
        if not laggards:
            model = devices[0].device.device_model
            yield f"None of the {len(devices)} {model} devices is more than 5% behind the others."


def _tested(devices: Sequence[Standing]) -> bool:
    return any(one.difference.spreads for one in devices)


def _name(one: Standing) -> str:
    row = one.device
    return f"{row.device} on {row.host}" if row.host else str(row.device)
