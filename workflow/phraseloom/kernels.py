"""The project's Numba options, and threads to run kernels on."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable

from phraseloom.kernel_cache import KernelCache, writable_folder
from phraseloom.progress import log

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
R = TypeVar("R")

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
}
_INLINE_OPTIONS: dict[str, Any] = {"_nrt": False, "forceinline": True, "error_model": "numpy"}


def kernel(function: F) -> F:
    """Compile an entry point from Python. It releases the GIL, and works in arrays that it is given.

    Kernels cannot allocate. In return they count no references, which would cost an atomic operation
    on shared memory for every array in every call.
    """
    dispatcher: Any = numba.njit(**_OPTIONS)(function)
    if dispatcher is not function:  # it is under NUMBA_DISABLE_JIT
        dispatcher._cache = KernelCache(function, repr([_OPTIONS, _INLINE_OPTIONS]))
    return cast(F, dispatcher)


def inline(function: F) -> F:
    """Mark a part of a kernel. Called from Python, it runs as plain Python."""
    return register_jitable(**_INLINE_OPTIONS)(function)


class _Announcer(event.Listener):
    """Explains the wait, once, when a kernel is not in the cache."""

    spoken = False

    def on_start(self, started: Any) -> None:
        if not self.spoken and started.data["dispatcher"].py_func.__module__.startswith("phraseloom"):
            self.spoken = True
            if folder := writable_folder():
                log.info("Compiling kernels. This happens once per install; they are kept in %s", folder)
            else:
                log.info("Compiling kernels. To keep them, set NUMBA_CACHE_DIR to a folder you can write to.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


def thread_map(function: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    """`map` on several threads. Results keep their order, and only a few wait to be taken."""
    if threads == 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        pending: deque[Future[R]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 4 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


@inline
def scramble(high: int, low: int) -> int:
    """A 31-bit hash of two integers, for open addressing."""
    mixed = np.uint64(high) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(low)
    mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xD6E8FEB86659FD93)
    return np.int64(mixed >> np.uint64(33))  # type: ignore[return-value]
