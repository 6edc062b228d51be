"""The files through which blocks share their counts: one for each block and kind, and their sums.

A row is a source, a target and a count. A row that lacks one side holds the other's total. Counts are whole
numbers of small units, so their sums do not depend on the order of adding.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from phraseloom.align.counts import Counted, CountedPairs, LinkCounts, SharedCounts
from phraseloom.arrays import Floats, Ints
from phraseloom.errors import UserError
from phraseloom.files import damaged
from phraseloom.spill import batches, database, parquet

UNITS = 1024  # in one link
FEWEST_LINKS = 0.1  # a pair with fewer is not passed on, which leaves one in a hundred or so
SCHEMA = pa.schema([("source", pa.string()), ("target", pa.string()), ("count", pa.int64())])


def _rows(pairs: CountedPairs, counts: Floats) -> Iterator[tuple[list[pa.Array], Floats]]:
    names = [pa.array(side, pa.string()) for side in pairs.names]
    kept = np.flatnonzero(counts >= FEWEST_LINKS)
    yield [names[side].take(pairs.ends[side][kept]) for side in (0, 1)], counts[kept]
    for side in 0, 1:
        totals = np.bincount(pairs.ends[side][kept], counts[kept])
        used = np.flatnonzero(totals)
        keys = [names[n].take(used) if n == side else pa.nulls(len(used), pa.string()) for n in (0, 1)]
        yield keys, totals[used]


def write_counts(counted: Counted, block: int, folder: Path) -> None:
    for kind, (pairs, counts) in counted.items():
        with pq.ParquetWriter(folder / f"{block:06}.{kind}.parquet", SCHEMA, compression="zstd") as writer:
            for names, links in _rows(pairs, counts):
                writer.write_table(pa.table([*names, np.rint(links * UNITS).astype(np.int64)], schema=SCHEMA))


class _CountsReader:
    """Picks a block's own pairs out of a file of any size, a batch of rows at a time."""

    def __init__(self, pairs: CountedPairs) -> None:
        self.names = [pa.array(side, pa.string()) for side in pairs.names]
        codes = self._codes(*pairs.ends)
        self.order = np.argsort(codes)
        self.codes = codes[self.order]

    def _codes(self, source: Ints, target: Ints) -> Ints:
        return source.astype(np.int64) * len(self.names[1]) + target

    def __call__(self, path: Path) -> LinkCounts:
        source_totals, target_totals = (np.zeros(len(side)) for side in self.names)
        counts = LinkCounts(np.zeros(len(self.codes), np.float32), (source_totals, target_totals))
        try:
            with pq.ParquetFile(path) as file:
                for group in range(file.num_row_groups):
                    self._fill(counts, file.read_row_group(group, use_threads=False))
        except pa.ArrowInvalid:
            raise damaged(path) from None
        return counts

    def _fill(self, counts: LinkCounts, rows: pa.Table) -> None:
        ends = [pc.index_in(rows.column(n), self.names[n]).fill_null(-1).to_numpy() for n in (0, 1)]
        links = rows["count"].to_numpy() / UNITS
        for side in 0, 1:
            is_total = (ends[side] >= 0) & rows.column(1 - side).is_null().to_numpy()
            counts.totals[side][ends[side][is_total]] = links[is_total]
        known = np.flatnonzero((ends[0] >= 0) & (ends[1] >= 0))
        codes = self._codes(ends[0][known], ends[1][known])
        places = np.minimum(np.searchsorted(self.codes, codes), len(self.codes) - 1)
        found = self.codes[places] == codes
        counts.pairs[self.order[places[found]]] = links[known[found]]


class Sums:
    """The counts in `folders`, summed over all blocks into files in `scratch`."""

    def __init__(self, folders: Sequence[Path], scratch: Path, memory_mb: int) -> None:
        self.files = {path.name: path for folder in folders for path in folder.glob("[0-9]*.parquet")}
        self.scratch = scratch
        for kind in {name.partition(".")[2] for name in self.files}:
            parts = (path for name, path in self.files.items() if name.partition(".")[2] == kind)
            query = f"SELECT source, target, sum(count)::BIGINT AS count FROM {parquet(*parts)} GROUP BY ALL"
            with (
                database(scratch, memory_mb) as connection,
                pq.ParquetWriter(scratch / kind, SCHEMA) as writer,
            ):
                for batch in batches(connection, query):
                    writer.write_batch(batch.cast(SCHEMA))

    def summed(self, block: int, kind: str, pairs: CountedPairs) -> SharedCounts:
        if (name := f"{block:06}.{kind}.parquet") not in self.files:
            raise UserError(
                f"the counts lack the file {name}. Make them again with `phraseloom count-links`."
            )
        read = _CountsReader(pairs)
        whole, own = read(self.scratch / f"{kind}.parquet"), read(self.files[name])
        totals = whole.totals[0] - own.totals[0], whole.totals[1] - own.totals[1]
        return SharedCounts(whole, LinkCounts(whole.pairs - own.pairs, totals))
