import asyncio
import threading

from fastapi import HTTPException

from phraseloom.server import limits
from phraseloom.server.batching import TURN, Batcher
from phraseloom.text.segment import Segment


class Held:
    """A translator into capitals, whose first batch lasts until it is released."""

    def __init__(self):
        self.batches, self.busy, self.released = [], threading.Event(), threading.Event()

    def nbest(self, segments, size, explain):
        self.batches.append([one.text for one in segments])
        self.busy.set()
        assert self.released.wait(30)
        if "bad" in self.batches[-1]:
            raise ValueError("bad")
        return [[one.text.upper()] * size for one in segments]


def answers(first, *others):
    """`others` arrive while the translator is busy with `first`. Each is the texts and the size."""
    translator = Held()

    async def ask():
        batcher = Batcher(translator)

        def start(texts, size):
            return asyncio.create_task(batcher.translate(list(map(Segment, texts)), size))

        tasks = [start(*first)]
        await asyncio.to_thread(translator.busy.wait)
        tasks += [start(*one) for one in others]
        await asyncio.sleep(0)
        translator.released.set()
        return await asyncio.gather(*tasks, return_exceptions=True)

    return asyncio.run(ask()), translator.batches


def test_a_lone_request_goes_at_once_and_those_that_wait_go_together():
    found, batches = answers(("a", 1), ("bc", 1), ("d", 2), ("e", 1))
    assert found == [[["A"]], [["B"], ["C"]], [["D", "D"]], [["E"]]]
    assert batches == [["a"], ["b", "c", "e"], ["d"]]


def test_a_bad_request_fails_alone():
    (_, before, bad, after), _ = answers(("a", 1), ("b", 1), (["bad"], 1), ("c", 1))
    assert (before, after) == ([["B"]], [["C"]]) and isinstance(bad, ValueError)


def test_a_long_request_lets_a_short_one_pass():
    (long, _), batches = answers(("a" * 4 * TURN, 1), ("b", 1))
    assert long == [["A"]] * 4 * TURN and "b" in batches[1]


def test_a_correction_is_not_passed_by_later_requests():
    translator = Held()

    async def ask():
        batcher, free = Batcher(translator), threading.Event()
        batcher._thread.submit(free.wait)
        jobs = [batcher.translate([Segment(text)]) for text in "ab"] + [
            batcher.run(lambda: translator.batches.append("learnt"))
        ]
        tasks = list(map(asyncio.create_task, jobs))
        await asyncio.sleep(0)
        free.set()
        await asyncio.to_thread(translator.busy.wait)
        tasks.append(asyncio.create_task(batcher.translate([Segment("c")])))
        await asyncio.sleep(0)
        translator.released.set()
        await asyncio.gather(*tasks)

    asyncio.run(ask())
    assert translator.batches == [["a", "b"], "learnt", ["c"]]


def test_the_queue_has_a_limit():
    (*served, refused), _ = answers(*[("a", 1)] * (limits.QUEUE + 1))
    assert served == [[["A"]]] * limits.QUEUE
    assert isinstance(refused, HTTPException) and refused.status_code == 429
