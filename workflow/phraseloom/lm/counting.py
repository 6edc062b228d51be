"""Counting the n-grams of text that does not fit in memory.

DuckDB sorts the window that starts at each word. One pass over them then lists the n-grams of every order,
each order sorted, into files that are memory-mapped.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from phraseloom.arrays import Allocate, ArrayFile, Ints, offsets_of, owners
from phraseloom.files import PathLike
from phraseloom.ids.vocabulary import Text
from phraseloom.kernels import kernel
from phraseloom.lm.estimate import Order, bracket, unigrams
from phraseloom.lm.ngrams import BEGIN, RESERVED
from phraseloom.spill import batches, database, parquet
from phraseloom.text.lines import read_lines

BEYOND = -1  # fills a window after the end of its sentence
LINES_AT_ONCE = 30_000


def _blocks(paths: Sequence[PathLike]) -> Iterator[Text]:
    lines = (line for path in paths for line in read_lines(path))
    while len(text := Text.from_lines(islice(lines, LINES_AT_ONCE))):
        yield text


def vocabulary_of(paths: Sequence[PathLike]) -> list[str]:
    words: set[str] = set()
    for text in _blocks(paths):
        words.update(text.vocabulary)
    return sorted(words)


def _write_windows(paths: Sequence[PathLike], vocabulary: list[str], highest: int, output: Path) -> Ints:
    """Returns each word's count."""
    numbers = {word: number for number, word in enumerate(vocabulary)}
    counts = np.zeros(len(RESERVED) + len(vocabulary), np.int32)
    schema = pa.schema((f"word{place}", pa.int32()) for place in range(highest))
    with pq.ParquetWriter(output, schema, use_dictionary=False) as writer:
        for text in _blocks(paths):
            renumbered = np.array([numbers[word] for word in text.vocabulary], np.int32)
            words = bracket(Text(vocabulary, renumbered[text.words], text.offsets))
            counts += np.bincount(words, minlength=len(counts)).astype(np.int32)
            offsets = offsets_of(text.lengths + 2)
            left = offsets[1:][owners(offsets)] - np.arange(len(words))
            columns = [np.where(left > place, np.roll(words, -place), BEYOND) for place in range(highest)]
            writer.write_table(pa.table(columns, schema=schema), 1 << 17)
    return counts


class _Listing:
    """One order's n-grams as they go by. `before` is how many occurrences came before each one's own."""

    def __init__(self, scratch: Path, length: int, stack: ExitStack) -> None:
        kinds = {"context": np.int32, "word": np.int32, "before": np.int64, "opens": np.uint8}
        files = (ArrayFile(scratch / f"{name}{length}.npy", kind) for name, kind in kinds.items())
        self.context, self.word, self.before, self.opens = map(stack.enter_context, files)
        self.occurrences = 0

    def add(self, differs: Ints, contexts: Ints, words: Ints, first_words: Ints) -> Ints:
        """Take some sorted windows, and return the number of each one's n-gram."""
        real = words != BEYOND
        new, listed = differs & real, self.word.rows
        self.context.append(contexts[new])
        self.word.append(words[new])
        self.opens.append(first_words[new] == BEGIN)
        self.before.append((np.cumsum(real) - 1)[new] + self.occurrences)
        self.occurrences += int(real.sum())
        return listed + np.cumsum(new) - 1


@kernel
def _complete(lower: Order, order: Order, before: Ints, first_child: Ints) -> None:
    """Fill in `order`'s counts and suffixes. `first_child` has room for the contexts of `lower`, plus one."""
    for ngram in range(len(lower.word)):
        first_child[lower.context[ngram] + 1] += 1
    for context in range(1, len(first_child)):
        first_child[context] += first_child[context - 1]
    for ngram in range(len(order.word)):
        order.counts[ngram] = before[ngram + 1] - before[ngram]
        shorter = lower.suffix[order.context[ngram]]
        low, high = first_child[shorter], first_child[shorter + 1]
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if lower.word[middle] < order.word[ngram] else (low, middle)
        order.suffix[ngram] = low


def count_on_disk(
    paths: Sequence[PathLike],
    vocabulary: list[str],
    highest: int,
    scratch: Path,
    allocate: Allocate,
    memory_mb: int,
    threads: int,
) -> list[Order]:
    """The orders that `estimate` would count in memory."""
    orders = [unigrams(_write_windows(paths, vocabulary, highest, windows := scratch / "windows.parquet"))]
    with ExitStack() as stack:
        listings = [_Listing(scratch, length, stack) for length in range(2, highest + 1)]
        connection, last = stack.enter_context(database(scratch, memory_mb, threads)), [BEYOND] * highest
        for batch in batches(connection, f"SELECT * FROM {parquet(windows)} ORDER BY ALL"):
            columns = [column.to_numpy() for column in batch.columns]
            changes = [np.diff(column, prepend=word) != 0 for column, word in zip(columns, last, strict=True)]
            differs, numbers, last = changes[0], columns[0], [column[-1] for column in columns]
            for listing, words, changed in zip(listings, columns[1:], changes[1:], strict=True):
                differs = differs | changed
                numbers = listing.add(differs, numbers, words, columns[0])
        for listing in listings:
            listing.before.append(np.array([listing.occurrences]))
    windows.unlink()
    for listing in listings:
        suffix, counts = (allocate(listing.word.rows, np.int32) for _ in range(2))
        order = Order(listing.context.mapped(), suffix, listing.word.mapped(), counts, listing.opens.mapped())
        contexts = len(orders[-2].word) if len(orders) > 1 else 1
        _complete(orders[-1], order, listing.before.mapped(), allocate(contexts + 1, np.int64))
        orders.append(order)
    return orders
