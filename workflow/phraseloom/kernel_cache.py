"""Compiled kernels on disk, each under a digest of everything that went into its machine code.

Numba's own cache notices a change only in the kernel's file. But it compiles in the constants and the
functions of other files too, so the key here follows every name that a kernel reads.
"""

import contextlib
import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from phraseloom.home import user_cache


def cache_folder() -> Path:
    """Where compiled kernels are kept: under `NUMBA_CACHE_DIR`, or else the user's cache folder."""
    return Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache()) / "phraseloom"


def _spare_folder() -> Path:
    return Path(tempfile.gettempdir(), f"phraseloom-{os.getuid()}")


def _folders() -> Iterator[Path]:
    """The usual folder, then a temporary one for a user who cannot write there."""
    if not str(usual := cache_folder()).startswith("~"):  # a tilde is left if there is no home
        yield usual
    with contextlib.suppress(OSError):
        spare = _spare_folder()
        # What is in the folder gets run, so nobody else may have made it or be able to write to it.
        if not os.path.lexists(spare) or (
            spare.lstat().st_uid == os.getuid() and not spare.lstat().st_mode & 0o77
        ):
            yield spare


def writable_folder() -> Path | None:
    for folder in _folders():
        with contextlib.suppress(OSError):
            folder.mkdir(0o700 if folder != cache_folder() else 0o777, parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            if folder in _folders():  # it may have appeared since it was judged
                return folder
    return None


def _names(code: CodeType) -> list[str]:
    inner = (name for one in code.co_consts if isinstance(one, CodeType) for name in _names(one))
    return [*code.co_names, *inner]


def _read_by(function: FunctionType) -> list[Any]:
    """The function's code, and the values of the globals, module attributes and free variables in it."""
    names = _names(function.__code__)
    values = [function.__globals__[name] for name in names if name in function.__globals__]
    modules = [one for one in values if isinstance(one, ModuleType) and one.__name__ not in ("numpy", "math")]
    values += [vars(module)[name] for module in modules for name in names if name in vars(module)]
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    return [function.__code__, function.__defaults__, values, cells]


def _spelt(value: Any, seen: set[FunctionType]) -> Any:
    """`value` as plain data, whose `repr` changes when it does. Comments and line numbers are left out."""
    value = getattr(value, "py_func", value) if callable(value) else value
    if isinstance(value, FunctionType):
        if value in seen:
            return value.__qualname__
        seen.add(value)
        return value.__module__, value.__qualname__, _spelt(_read_by(value), seen)
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, value.co_varnames, _spelt(value.co_consts, seen)
    if isinstance(value, numba.types.BaseTuple):  # an argument's type; a named tuple's fields have an order
        return str(value), getattr(value, "fields", ()), _spelt(getattr(value, "types", ()), seen)
    if isinstance(value, type | ModuleType):
        return value.__name__, getattr(value, "_fields", ())
    if isinstance(value, tuple | list):
        return getattr(value, "_fields", ()), [_spelt(part, seen) for part in value]
    if isinstance(value, np.ndarray):
        return value.dtype.descr, value.shape, value.tobytes()
    return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)


def cache_key(function: Any, *circumstances: Any) -> str:
    versions = sys.version_info[:2], numba.__version__, np.__version__
    return hashlib.sha256(repr(_spelt([function, circumstances, versions], set())).encode()).hexdigest()[:24]


class KernelCache:
    """Takes the place of a Numba dispatcher's cache.

    It also loads without importing all of Numba's compiler, which takes most of a second.
    """

    cache_path = None

    def __init__(self, function: Any, options: str) -> None:
        self._function, self._options = function, options

    def _name(self, signature: Any, codegen: Any) -> str:
        checks = numba.config.BOUNDSCHECK  # type: ignore[attr-defined]
        key = cache_key(self._function, self._options, signature, codegen.magic_tuple(), checks)
        return f"{self._function.__name__}-{key}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        name = self._name(signature, context.codegen())
        for folder in _folders():
            with contextlib.suppress(OSError):
                stored = (folder / name).read_bytes()
                if hashlib.sha256(stored[32:]).digest() == stored[:32]:  # or else it is compiled again
                    return CompileResult._rebuild(context, *pickle.loads(stored[32:]))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals or not (folder := writable_folder()):
            return
        content, name = dumps(compiled._reduce()), self._name(signature, compiled.codegen)
        with contextlib.suppress(OSError), tempfile.TemporaryDirectory(dir=folder) as scratch:
            Path(scratch, name).write_bytes(hashlib.sha256(content).digest() + content)
            Path(scratch, name).replace(folder / name)

    def flush(self) -> None:
        """Numba calls this before compiling again. Nothing here can be stale."""
