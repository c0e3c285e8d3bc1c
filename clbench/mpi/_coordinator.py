"""Rank 0: it hands each task to the rank that has the device, and collects the entries."""

import itertools
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from clbench.mpi import _placement
from clbench.mpi._cases import is_pair
from clbench.mpi._hand import PARTING_S, Hand
from clbench.mpi._post import POLL_S, Done, Find, Left, Order, Post, Stop
from clbench.results._record import Peaks, Record
from clbench.sweep._crew import Entries, Queues
from clbench.sweep._lane import LEAST_SETUP_TIMEOUT_S, Terms, failure
from clbench.sweep._schedule import Task
from clbench.sweep._targets import Request, Target

_LEAST_SILENCE_S = 5.0  # several heartbeats


@dataclass
class _Watch:
    """What is known of a rank that was asked something."""

    asked: Find | Order
    heard: float = field(default_factory=time.monotonic)


class Coordinator:
    """A `Crew`. Tasks run at once only where they share neither a rank nor a device."""

    def __init__(self, post: Post, hand: Hand, hosts: Sequence[str]) -> None:
        self.size = len(hosts)
        self._post, self._hand, self._hosts = post, hand, hosts
        self._targets: dict[str, Target] = {}
        self._busy: dict[int, _Watch] = {}
        self._silent: set[int] = set()
        self._left: dict[int, Left] = {}
        self._serials = itertools.count()

    def find_targets(self, request: Request) -> Sequence[Target]:
        for rank, host in enumerate(self._hosts):
            self._ask(rank, Find(request, self._hosts[:rank].count(host)))
        found: dict[int, list[Target]] = {}
        deadline = time.monotonic() + LEAST_SETUP_TIMEOUT_S
        while self._busy and time.monotonic() < deadline:
            for rank, _, done in self._answers():
                if isinstance(done.value, list):
                    found[rank] = done.value
        self._silent.update(self._busy)
        self._busy.clear()
        targets = [
            target
            for rank, host in enumerate(self._hosts)
            for target in found.get(rank)
            or [_placement.no_device(host, rank, "its driver failed to list the devices")]
        ]
        _placement.check_any_device(targets)
        self._targets = {target.label: target for target in targets}
        return targets

    def work(self, queues: Queues, terms: Terms, say: Callable[[str], None]) -> Entries:
        waiting = {label: task for label in queues if (task := next(queues[label], None))}
        patience = max(terms.timeout, _LEAST_SILENCE_S)
        while waiting or self._busy:
            for task in self._startable(list(waiting.values())):
                del waiting[task.device]
                target = self._targets[task.device]
                if target.info is None:
                    yield failure(target, task, "error", target.problem)
                elif target.rank in self._silent:
                    continue  # its cases stay missing, for --resume
                elif is_pair(task.case) and self._peer(target) is None:
                    yield failure(target, task, "unsupported", "it needs two ranks with devices")
                else:
                    self._start(task, terms)
                # It goes to the back of the line, so that ranks which share a device alternate.
                if following := next(queues[task.device], None):
                    waiting[task.device] = following
            for _, order, done in self._answers():
                if isinstance(done.value, Record | Peaks) and _is_owner(order):
                    yield done.value
            yield from self._give_up(patience, say)

    def dismiss(self) -> bool:
        """Send the ranks home. False if one is stuck, and the job must be aborted."""
        others = set(range(1, self.size))
        for rank in others - self._left.keys():
            self._post.send(rank, Stop())
        clean = self._hand.leave()
        deadline = time.monotonic() + 3 * PARTING_S
        while others - self._silent - self._left.keys() and time.monotonic() < deadline:
            letter = self._post.receive()
            if letter is None:
                time.sleep(POLL_S)
            elif isinstance(letter[1], Left):
                self._left[letter[0]] = letter[1]
        return clean and all(rank in self._left and self._left[rank].clean for rank in others)

    def _startable(self, tasks: Sequence[Task]) -> Iterator[Task]:
        """Lazy, since each task that starts takes something from the next."""
        for task in tasks:
            orders = [w.asked for w in self._busy.values() if isinstance(w.asked, Order)]
            # A transfer has the network, and so the whole job, to itself.
            if orders and (is_pair(task.case) or any(o.peer is not None for o in orders)):
                return
            needs = _resources(self._targets[task.device])
            if not any(needs & _resources(order.target) for order in orders):
                yield task

    def _start(self, task: Task, terms: Terms) -> None:
        target, serial = self._targets[task.device], next(self._serials)
        assert target.rank is not None
        peer = self._peer(target) if is_pair(task.case) else None
        self._ask(target.rank, Order(task, target, terms, serial, peer.rank if peer else None))
        if peer and peer.rank is not None:
            self._ask(peer.rank, Order(task, peer, terms, serial, target.rank))

    def _peer(self, target: Target) -> Target | None:
        """The next rank in a ring of those that work."""
        ring = [
            t
            for t in self._targets.values()
            if t.chosen and t.info and t.info.opencl_version and t.rank not in self._silent
        ]
        if target not in ring or len(ring) < 2:
            return None
        return ring[(ring.index(target) + 1) % len(ring)]

    def _ask(self, rank: int, message: Find | Order) -> None:
        self._busy[rank] = _Watch(message)
        if rank == 0:
            self._hand.take(message)
        else:
            self._post.send(rank, message)

    def _answers(self) -> Iterator[tuple[int, Find | Order, Done]]:
        """What has come in. It sleeps a little first, if any rank is busy."""
        if self._busy:
            time.sleep(POLL_S)
        self._hand.report()
        while letter := self._post.receive():
            rank, message = letter
            if isinstance(message, Left):  # a signal reached that rank first, or alone
                self._left[rank] = message
                raise KeyboardInterrupt
            if rank in self._busy:
                self._busy[rank].heard = time.monotonic()
                if isinstance(message, Done):
                    yield rank, self._busy.pop(rank).asked, message

    def _give_up(self, patience: float, say: Callable[[str], None]) -> Iterator[Record | Peaks]:
        late = [r for r, watch in self._busy.items() if time.monotonic() > watch.heard + patience]
        for rank in late:
            order = self._busy.pop(rank).asked
            self._silent.add(rank)
            message = f"rank {rank} on {self._hosts[rank]} gave no sign of life for {patience:g} s"
            say(f"warning: {message}: its other cases are left for --resume")
            if isinstance(order, Order) and _is_owner(order):
                yield failure(order.target, order.task, "timeout", message)


def _is_owner(order: Find | Order) -> bool:
    """Whether the row is this rank's to give, which at the far end of a transfer it is not."""
    return isinstance(order, Order) and order.target.label == order.task.device


def _resources(target: Target) -> set[Hashable]:
    return {target.rank, (target.host, target.hardware)}
