"""Room on disk for work that does not fit in memory: DuckDB for counting, sorting and joining."""

import errno
import glob
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from phraseloom.errors import UserError
from phraseloom.files import PathLike, is_stream

if TYPE_CHECKING:
    import pyarrow as pa
    from duckdb import DuckDBPyConnection

OWN_MB = 450  # Python, the libraries, and the batches that pass to and from DuckDB
MB_PER_THREAD = 400  # DuckDB needs about so much for each


@contextmanager
def scratch_folder(output: PathLike) -> Iterator[Path]:
    """An empty folder beside `output`. Its name is fixed, so the next run clears what a killed one left."""
    final = Path(Path(output).name).absolute() if is_stream(output) else Path(os.path.realpath(output))
    folder = final.parent / f".partial.{final.name}.scratch"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def database(scratch: Path, memory_mb: int, threads: int = 1) -> Iterator["DuckDBPyConnection"]:
    """A connection that spills into `scratch`. Only ORDER BY gives its results an order."""
    import duckdb

    room = max(int(0.6 * (memory_mb - OWN_MB)), 150)  # it overshoots its own limit
    settings: dict[str, str | bool | int | float | list[str]] = {
        "memory_limit": f"{room}MB",
        "threads": max(min(threads, room // MB_PER_THREAD), 1),
        "temp_directory": str(scratch / "spilled"),
        "preserve_insertion_order": False,
        "autoinstall_known_extensions": False,
    }
    try:
        with duckdb.connect(config=settings) as connection:
            connection.execute("SET enable_progress_bar = false")
            yield connection
    except (duckdb.Error, OSError) as error:  # from a stream of batches, its errors come as OSError
        if any(
            words in str(error) for words in ("No space left", "File too large", "max_temp_directory_size")
        ):
            raise OSError(errno.ENOSPC, "No space left", str(scratch.parent)) from None
        if "Out of Memory" in str(error):
            raise UserError(f"{memory_mb:,} MB were too few for this step. Raise `memory_mb`.") from None
        raise


def _pattern(path: PathLike) -> str:
    """A glob that matches `path` alone. DuckDB takes a backslash in a glob for a separator of folders."""
    name = str(Path(path).absolute())
    escaped = glob.escape(name)
    if escaped == name or "\\" not in name:
        return escaped
    # No glob can spell a backslash, so the folder or file is named by a descriptor that stays open.
    return f"/dev/fd/{os.open(path, os.O_RDONLY)}"


def parquet(*paths: PathLike) -> str:
    """SQL that reads Parquet files, whatever their names hold."""
    quoted = ("'" + _pattern(path).replace("'", "''") + "'" for path in paths)
    return f"read_parquet([{', '.join(quoted)}], hive_partitioning = false)"


def batches(connection: "DuckDBPyConnection", query: str, rows: int = 1 << 17) -> Iterator["pa.RecordBatch"]:
    yield from connection.sql(query).to_arrow_reader(rows)
