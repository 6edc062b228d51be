"""The project's Numba options, the cache of compiled code, and threads to run kernels on."""

import contextlib
import hashlib
import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

from phraseloom.progress import log

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
R = TypeVar("R")

_OPTIONS: dict[str, Any] = {
    "cache": True,
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
}
_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(r"^from phraseloom\.([\w.]+) import", re.MULTILINE)


@cache
def _source_digest(path: Path) -> str:
    """A digest of a module and of the package's modules that it imports, at any depth."""
    source = path.read_text(encoding="utf-8")
    imported = (_PACKAGE / f"{name.replace('.', '/')}.py" for name in _IMPORT.findall(source))
    digests = "".join(_source_digest(module) for module in imported if _holds_kernels(module))
    return hashlib.sha256((source + digests).encode()).hexdigest()[:16]


def _holds_kernels(path: Path) -> bool:
    return path.name == "kernels.py" or (path.is_file() and b"phraseloom.kernels" in path.read_bytes())


def cache_folder() -> Path:
    """Where compiled kernels are kept: under `NUMBA_CACHE_DIR`, or else the user's cache folder."""
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("NUMBA_CACHE_DIR") or home) / "phraseloom"


class _QuickCache(FunctionCache):
    """Loads machine code without first importing all of Numba's compiler, which takes most of a second."""

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        with contextlib.suppress(OSError):
            return self._load_overload(signature, target_context)
        return None


def kernel(function: F) -> F:
    """Compile an entry point from Python. It releases the GIL, and works in arrays that it is given.

    Kernels cannot allocate. In return they count no references, which would cost an atomic operation
    on shared memory for every array in every call.
    """
    # Numba notices a change only in the kernel's own file, so the folder's name covers its imports.
    config: Any = numba.config
    usual = config.CACHE_DIR
    config.CACHE_DIR = str(cache_folder() / _source_digest(Path(function.__code__.co_filename)))
    try:
        dispatcher: Any = numba.njit(**_OPTIONS)(function)
        if hasattr(FunctionCache, "_load_overload"):  # else Numba's own cache serves, more slowly
            dispatcher._cache = _QuickCache(function)
        return cast(F, dispatcher)
    finally:
        config.CACHE_DIR = usual


def inline(function: F) -> F:
    """Mark a part of a kernel. Called from Python, it runs as plain Python."""
    return register_jitable(_nrt=False, forceinline=True, error_model="numpy")(function)


class _Announcer(event.Listener):
    """Explains the wait, once, when a kernel is not in the cache."""

    spoken = False

    def on_start(self, started: Any) -> None:
        if not self.spoken and started.data["dispatcher"].py_func.__module__.startswith("phraseloom"):
            self.spoken = True
            log.info("Compiling kernels. This happens once per install; they are kept in %s", cache_folder())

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
