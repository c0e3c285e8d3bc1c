"""The short name and the look of each series. One `Names` serves all that a report shows."""

import itertools
import re
import zlib
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from clbench.analysis.ranking import Entrant, Place, entrants_of
from clbench.analysis.traits import Trait, usual_order
from clbench.analysis.transfers import PROBES
from clbench.base.errors import InputError
from clbench.report.text.words import listed, shortened
from clbench.results.frame.row import Row, grouped

# Okabe and Ito's for colour-blind readers, and then more. All show on white and on black.
COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#8E5BD0", "#8C6D31"),
    *("#999933", "#B5338A", "#5F9E2F", "#CC4455", "#2AA9B8", "#6B7FD7"),
)
LAST = 10**6  # the order of what follows the series in a legend
GREY = "#808080"
_SHADES = (0, -0.35, 0.4, -0.55, 0.65)  # towards white, or towards black
_COPIES = [f"{way} {m}" for m in ("pinned", "pageable") for way in ("upload", "download")]
# The place in `COLOURS` that a name has wherever it is free. Any other name is hashed to one.
_SLOTS = {
    name: slot
    for names in (
        ("builtin", "vkfft", "cufft", "fftw", "scipy", "pyopencl", "numpy"),
        ("builtin", "vkfft", "cufft", "fftw", "scipy", "mkl", "ducc", "clfft", "vkfft-cuda"),
        ("builtin", "vkfft", "cufft", "fftw", "scipy", "mkl", "builtin-cuda"),
        (*_COPIES, "copy", "map", "unmap", "mpi"),
    )
    for slot, name in enumerate(names)
}
_SPARE = (4, 9, 10, 11, 12, 13)  # for a name whose own colour is taken; few others wish for these
_LAYOUTS = {"planar": 1, "blocked": 2}
# Where the backend is always the same, the operations are the series.
NAMED_BY_OPERATION = ("transfer", "kernel")
_LONGEST_LIBRARY, _LONGEST_DEVICE = 48, 48
_PADDING = re.compile(
    r"^(pthread|cpu)-((?!Intel|AMD)\w+-)*|\((R|TM)\)|(?<=[\w+)]) (CPU|Processor)\b| @ [\d.]+ ?GHz"
    r"| \d+-Cores?| with .* Graphics|\b(NVIDIA|GeForce|Tesla|Intel)(\(R\))? |[ -]\d+GB| HBM\d\w?"
)


class Series(NamedTuple):
    """Each way of drawing has its own list of markers, dashes and fills, which these index."""

    order: int  # in a legend
    label: str
    colour: str
    marker: int = 0
    dash: int = 0
    fill: int = 0


def subject(row: Row) -> str:
    if row.benchmark not in NAMED_BY_OPERATION:
        return row.library
    words = row.operation * (not is_face(row)), row.problem_params.replace("memory=", "")
    return " ".join(filter(None, words))


def is_face(row: Row) -> bool:
    return row.benchmark == "transfer" and "face=" in row.params


def shade(colour: str, amount: float) -> str:
    end = 255 if amount > 0 else 0
    channels = (round(c + abs(amount) * (end - c)) for c in bytes.fromhex(colour[1:]))
    return f"#{bytes(channels).hex()}"


def ink(background: str) -> str:
    """The colour of text that can be read on it."""
    red, green, blue = bytes.fromhex(background[1:])
    return "#1c1c1c" if 0.3 * red + 0.59 * green + 0.11 * blue > 135 else "#ffffff"


class Names:
    """A colour means one library on one device. Layouts and memories differ in fill and dash."""

    def __init__(
        self,
        cases: Sequence[Row],
        order: Sequence[str] = (),
        rename: Mapping[str, str] | None = None,
    ) -> None:
        """`order` and `rename` name libraries, devices, layouts or whole series."""
        self.entrant = entrants_of(cases)
        gpus_first = sorted(cases, key=lambda row: row.device_kind != "gpu")
        self._places = _place_names(
            list(dict.fromkeys(self.entrant(row).place for row in gpus_first))
        )
        # The first to ask for a colour gets it: libraries, and then copies and users' kernels.
        tiers = [[row for row in cases if (row.benchmark in PROBES) == last] for last in (0, 1)]
        wanted = [self._entrants(own, subject) for own in tiers]
        wanted.append(self._entrants(cases, attrgetter("library")))
        self._libraries = shortened((e.library for own in wanted for e in own), _LONGEST_LIBRARY)
        self._by_device = len(self._places) > 2 and len(wanted[0] or wanted[1]) > len(COLOURS)
        self._looks = _looks(wanted, list(self._places), self._by_device)
        kinds = grouped(cases, lambda row: row.benchmark).items()
        self._layouts = {name for name, own in kinds if len({r.layout for r in own} - {""}) > 1}
        self._layouts.discard("transfer")
        self._memories = sorted({row.memory for row in cases} - {""})
        self._series: dict[tuple[str, ...], Series] = {}
        self._order: list[str] = []
        self._renamed: dict[str, str] = {}
        if order or rename:
            self._choose(cases, order, rename or {})

    def _choose(
        self, cases: Sequence[Row], order: Sequence[str], rename: Mapping[str, str]
    ) -> None:
        known = {name.casefold(): name for row in cases for name in self._known_as(row) if name}
        known |= {
            place.device.casefold(): name for place, name in self._places.items() if not place.run
        }
        if unknown := [name for name in (*order, *rename) if name.casefold() not in known]:
            choices = listed(known.values(), 20)
            raise InputError(f"no series is named {unknown[0]!r}: choose from {choices}")
        self._renamed = {known[old.casefold()]: new for old, new in rename.items()}
        self._order = [self._called(known[name.casefold()]) for name in order]
        self._series.clear()
        if len({self.series(row).label for row in cases}) < len(set(map(self.series, cases))):
            raise InputError("--rename would give two series one name: keep them different")

    def _known_as(self, row: Row) -> list[str]:
        entrant = Entrant(subject(row), self.entrant(row).place)
        parts = self.library(entrant), self.place(entrant.place), row.layout
        return [self.series(row).label, self.of(entrant).label, *parts]

    def _called(self, name: str) -> str:
        return self._renamed.get(name, name)

    def _entrants(self, cases: Sequence[Row], name: Trait) -> list[Entrant]:
        found = {Entrant(name(row), self.entrant(row).place) for row in cases}
        places = list(self._places)
        return sorted(found, key=lambda one: (places.index(one.place), usual_order(one.library)))

    def place(self, place: Place) -> str:
        return self._called(self._places[place])

    def origin(self, row: Row) -> str:
        return self.place(self.entrant(row).place)

    def library(self, entrant: Entrant) -> str:
        return self._called(self._libraries[entrant.library])

    def full(self, entrant: Entrant) -> str:
        return " on ".join(filter(None, (self.library(entrant), self.place(entrant.place))))

    def beside(self, rival: Entrant, leader: Entrant) -> str:
        return self.library(rival) if rival.place == leader.place else self.full(rival)

    def of(self, entrant: Entrant) -> Series:
        label = self.full(entrant) if len(self._places) > 1 else self.library(entrant)
        return self._looks[entrant]._replace(label=self._called(label))

    def limit(self, row: Row, label: str) -> Series:
        """For a line that belongs to a device, such as its copy bandwidth."""
        at = list(self._places).index(self.entrant(row).place)
        label += f" on {self.origin(row)}" * (len(self._places) > 1)
        colour = COLOURS[at % len(COLOURS)] if self._by_device else GREY
        return Series(LAST + at, label, colour, dash=at * (colour == GREY))

    def series(self, row: Row) -> Series:
        key = row.benchmark, row.operation, row.backend, row.params, row.layout, row.device, row.run
        if key not in self._series:
            self._series[key] = self._new_series(row)
        return self._series[key]

    def _new_series(self, row: Row) -> Series:
        look = self.of(Entrant(subject(row), self.entrant(row).place))
        # Beside the name of a device, the usual layout goes without saying.
        usual = row.layout == "interleaved" and len(self._places) > 1
        layout = row.layout * (row.benchmark in self._layouts and not usual)
        memory = row.memory * (len(self._memories) > 1)
        words = look.label, self._called(layout), "converted" * (row.solver != row.library), memory
        fill = _LAYOUTS.get(layout, 0) + (self._memories.index(memory) if memory else 0)
        dash = look.dash + fill * min(len(self._places), 3)
        label = self._called(", ".join(filter(None, words)))
        parts = (
            *words,
            label,
            self._called(subject(row)),
            self.origin(row),
            self._called(row.layout),
        )
        first = next((at for at, name in enumerate(self._order) if name in parts), len(self._order))
        order = look.order + first * len(self._looks)
        return look._replace(order=order, label=label, dash=dash, fill=fill)


def short_name(device: str) -> str:
    return " ".join(_PADDING.sub("", device).split())


def _place_names(places: Sequence[Place]) -> dict[Place, str]:
    """Without makers' padding, unless two devices would then have one name."""
    short = {one.device: short_name(one.device) for one in places}
    alike = grouped(short, short.__getitem__)
    names = [
        (name if (name := short[device]) and len(alike[name]) == 1 else device)
        + f" (run {run})" * bool(run)
        for device, run in places
    ]
    cut = shortened(names, _LONGEST_DEVICE)
    return {place: cut[name] for place, name in zip(places, names, strict=True)}


def _looks(
    tiers: Sequence[Sequence[Entrant]], places: Sequence[Place], by_device: bool
) -> dict[Entrant, Series]:
    slots: dict[Entrant, int] = {}
    for tier in tiers:
        for one in tier:
            if one not in slots and _wish(one.library) not in slots.values():
                slots[one] = _wish(one.library)
        for one in (one for one in tier if one not in slots):
            taken = set(slots.values())
            slots[one] = next(
                n for n in itertools.chain(_SPARE, itertools.count()) if n not in taken
            )
    looks: dict[Entrant, Series] = {}
    for order, one in enumerate(dict.fromkeys(itertools.chain(*tiers))):
        slot, dash, tone = slots[one], places.index(one.place), 0
        if by_device:  # too many for a hue each, so a device has a hue and a library a shade
            tone = sum(other.place == one.place for other in looks)
            slot, dash = dash, tone
        lap, hue = divmod(slot, len(COLOURS))
        colour = shade(COLOURS[hue], _SHADES[(tone + lap) % len(_SHADES)])
        looks[one] = Series(order, "", colour, slot, dash)
    return looks


def _wish(name: str) -> int:
    hashed = 9 + zlib.crc32(name.encode(errors="replace")) % (len(COLOURS) - 9)
    return _SLOTS.get(name, _SLOTS.get(name.partition(" (")[0], hashed))
