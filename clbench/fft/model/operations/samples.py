"""Sequences that are made of another one's real samples, which has zeros all around it."""

from dataclasses import dataclass

from clbench.fft.model.operations.operation import Access, AccessSite


def load_down(site: AccessSite, position: str) -> str:
    """Samples from a position downwards, lane by lane."""
    found = f"LOAD_SAMPLE(signal, {position} - SPAN)"
    return f"backwards({found})" if site.span else found


def store_down(site: AccessSite, position: str, value: str) -> str:
    value = f"backwards({value})" if site.span else value
    return f"STORE_SAMPLE(signal, {position} - SPAN, {value});"


class Sampling(Access):
    mirrors = True

    @property
    def of_samples(self) -> bool:
        return True


@dataclass(frozen=True)
class Reversed(Sampling):
    length: int

    def load(self, site: AccessSite) -> str:
        return f"return {load_down(site, f'{self.length - 1} - at')};"

    def store(self, site: AccessSite) -> str:
        return store_down(site, f"{self.length - 1} - at", "z")


class Weighted(Sampling):
    def weight(self, site: AccessSite) -> str:
        raise NotImplementedError

    def load(self, site: AccessSite) -> str:
        return f"return LOAD_SAMPLE(signal, at) * ({self.weight(site)});"

    def store(self, site: AccessSite) -> str:
        return f"STORE_SAMPLE(signal, at, z * ({self.weight(site)}));"


@dataclass(frozen=True)
class Alternating(Weighted):
    """Odd samples change their sign."""

    def weight(self, site: AccessSite) -> str:
        signs = ", ".join(str((-1) ** lane) for lane in range(site.span + 1))
        return f"(part)({signs}) * (at & 1 ? R(-1.0) : R(1.0))"


@dataclass(frozen=True)
class OneWeight(Weighted):
    position: int
    factor: float

    def weight(self, site: AccessSite) -> str:
        here = f"lane_numbers(SPAN) == (real)({self.position} - at)"
        return f"{here} ? (part)(R({self.factor:.17e})) : (part)(1)"


@dataclass(frozen=True)
class Extended(Sampling):
    """The sum of the sequence, moved up by `delay`, and its mirror image about half the period."""

    period: int
    delay: int
    sign: str
    rereads = True

    def load(self, site: AccessSite) -> str:
        image = load_down(site, f"{self.period - self.delay} - at")
        return f"return LOAD_SAMPLE(signal, at - {self.delay}) {self.sign} {image};"


@dataclass(frozen=True)
class EvensThenOdds(Sampling):
    """Makhoul's order: the even samples upwards, and then the odd ones downwards."""

    length: int
    rereads = True

    def load(self, site: AccessSite) -> str:
        n = self.length
        if not site.span:
            return f"return LOAD_SAMPLE(signal, 2 * at < {n} ? 2 * at : {2 * n - 1} - 2 * at);"
        return f"""\
const count up = 2 * at, down = {2 * n - 1} - 2 * (at + SPAN);
part found = 0;
if (up < {n})
    found = every_second(LOAD_SAMPLE(signal, up), LOAD_SAMPLE(signal, up + SPAN));
if (down < {n})
    found += backwards(every_second(LOAD_SAMPLE(signal, down), LOAD_SAMPLE(signal, down + SPAN)));
return found;"""
