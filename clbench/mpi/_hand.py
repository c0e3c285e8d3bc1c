"""A rank's part of a sweep: it does what rank 0 orders, in a thread, and keeps answering."""

import threading
import time
from collections.abc import Callable
from typing import Any

from clbench.mpi import _placement
from clbench.mpi._pair import Pairs
from clbench.mpi._post import HEARTBEAT_S, POLL_S, Alive, Done, Find, Left, Order, Post, Stop
from clbench.sweep._child import outcome_of
from clbench.sweep._lane import Lane, failure

PARTING_S = 5.0


class Hand:
    def __init__(self, post: Post, pairs: Pairs, host: str, rank: int, say: Callable[[str], None]):
        self._post, self._pairs, self._host, self._rank, self._say = post, pairs, host, rank, say
        self._lanes: dict[str, Lane] = {}
        self._thread: threading.Thread | None = None
        self._value: Any = None
        self._spoke = 0.0

    def take(self, message: Find | Order) -> None:
        def work() -> None:
            self._value = self._find(message) if isinstance(message, Find) else self._do(message)

        self._value = None
        self._thread = threading.Thread(target=work, daemon=True)
        self._thread.start()

    def report(self) -> None:
        """Tell rank 0 that the work is done, or now and then that it goes on."""
        if self._thread is None:
            return
        if not self._thread.is_alive():
            self._thread = None
            self._post.send(0, Done(self._value))
        elif time.monotonic() > self._spoke + HEARTBEAT_S:
            self._spoke = time.monotonic()
            self._post.send(0, Alive())

    def serve(self) -> None:
        """The whole life of a rank other than 0."""
        try:
            while True:
                self.report()
                letter = self._post.receive()
                if letter is None:
                    time.sleep(POLL_S)
                elif isinstance(letter[1], Stop):
                    return
                else:
                    self.take(letter[1])
        finally:
            self._post.send(0, Left(self.leave()))
            self._post.flush(PARTING_S)

    def leave(self) -> bool:
        """End the workers. False if something is stuck in this process."""
        self._pairs.cancel()
        if self._thread:
            for lane in list(self._lanes.values()):
                lane.kill()
            self._thread.join(PARTING_S)
            if self._thread.is_alive():
                return False
        for lane in self._lanes.values():
            lane.close()
        return self._pairs.clean

    def _find(self, find: Find) -> Any:
        where = (find.place, self._host, self._rank)
        return _placement.targets_of_rank(find.request, *where)

    def _do(self, order: Order) -> Any:
        label = order.target.label
        lane = self._lanes.setdefault(label, Lane(order.target, order.terms, self._say))
        try:
            return lane.do(order.task) if order.peer is None else self._pairs.do(order, lane)
        except Exception as error:  # noqa: BLE001 - rank 0 waits for a row, whatever happens
            return failure(order.target, order.task, *outcome_of(error))
        finally:
            lane.pause()
