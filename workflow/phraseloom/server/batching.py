"""One translator, shared by concurrent requests.

Nothing waits for a batch to fill. What arrives while the translator is busy becomes the next batch.
"""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple, TypeVar

from fastapi import HTTPException

from phraseloom.server import limits
from phraseloom.text.segment import Segment
from phraseloom.translator import Translation, Translator

TURN = 32  # a long request queues again after so many segments, so that it does not hold up short ones

T = TypeVar("T")
Lists = list[list[Translation]]  # for each segment, best first


class _Order(NamedTuple):
    segments: Sequence[Segment]
    size: int
    explain: bool
    answer: Future[Lists]


class Batcher:
    """Its coroutines run on the event loop, and all that touches the translator in one other thread."""

    def __init__(self, translator: Translator) -> None:
        self.translator = translator
        self._thread = ThreadPoolExecutor(1, "translator")
        self._waiting: deque[_Order] = deque()
        self._requests = 0

    async def translate(self, segments: Sequence[Segment], size: int = 1, explain: bool = False) -> Lists:
        found: Lists = []
        with self._place_in_queue():
            for start in range(0, len(segments), TURN):
                order = _Order(segments[start : start + TURN], size, explain, Future())
                self._waiting.append(order)
                self._thread.submit(self._take_waiting, order)
                found += await asyncio.wrap_future(order.answer)
        return found

    async def run(self, job: Callable[[], T]) -> T:
        """Do anything else with the translator, such as teach it, after the orders that came before."""
        with self._place_in_queue():
            return await asyncio.wrap_future(self._thread.submit(job))

    @contextmanager
    def _place_in_queue(self) -> Iterator[None]:
        if self._requests >= limits.QUEUE:
            raise HTTPException(429, f"Slowdown: {limits.QUEUE} requests are waiting", {"Retry-After": "1"})
        self._requests += 1
        try:
            yield
        finally:
            self._requests -= 1

    def _take_waiting(self, first: _Order) -> None:
        """If an earlier batch took `first`, its turn lapses, so that later orders pass no correction."""
        if first.answer.done():
            return
        alike = defaultdict(list)
        for _ in range(len(self._waiting)):
            order = self._waiting.popleft()
            if order.answer.set_running_or_notify_cancel():
                alike[order.size, order.explain].append(order)
        for orders in alike.values():
            self._answer(orders)

    def _answer(self, orders: Sequence[_Order]) -> None:
        """If the batch fails, each order is tried alone, so that only the one at fault gets the error."""
        segments = [segment for order in orders for segment in order.segments]
        try:
            found = iter(list(self.translator.nbest(segments, orders[0].size, orders[0].explain)))
        except Exception as error:
            if len(orders) == 1:
                orders[0].answer.set_exception(error)
                return
            for order in orders:
                self._answer([order])
        else:
            for order in orders:
                order.answer.set_result(list(islice(found, len(order.segments))))
