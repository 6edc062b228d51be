"""The extraction stage: linked text in, a scored phrase table out.

A corpus that fits in memory is counted at once. A larger one is counted in blocks, which `merge` sums into
the very same table.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from phraseloom.align.links import Links, check_inside, parse_links, take_links
from phraseloom.errors import UserError
from phraseloom.files import PathLike, check_output
from phraseloom.ids.blocks import Blocks, even_bounds
from phraseloom.ids.vocabulary import Text
from phraseloom.phrases import words
from phraseloom.phrases.boxes import count_boxes, make_grid
from phraseloom.phrases.merge import PARTIAL, merge_counts
from phraseloom.phrases.occurrences import Known, Occurrences
from phraseloom.phrases.scores import NO_PAIRS, SCHEMA
from phraseloom.phrases.settings import ExtractSettings
from phraseloom.phrases.table import PAIR_ORDER, table_writer, write_blocks
from phraseloom.progress import Progress, log
from phraseloom.shards import MEMORY_MB, WHOLE, Shard
from phraseloom.spill import OWN_MB, scratch_folder

BOXES_PER_MB = 9000  # occurrences of pairs that can be counted at once
BOXES_PER_WORD = 3  # of either side; a guess, which only decides how much text is read at once
MOST_BOXES = 4_000_000  # in a block of several; larger ones are no quicker


def _sorts_by_words(*sides: Text) -> bool:
    """Whether sorting phrases by words is sorting them by bytes: no word has a character before the space."""
    return all(min("".join(side.vocabulary), default=" ") >= " " for side in sides)


def phrase_table(source: Text, target: Text, links: Links, longest: int, threads: int = 1) -> pa.Table:
    """Every phrase pair of the linked text with its scores, sorted by source and target."""
    if not count_boxes(grid := make_grid(source, target, links), longest):
        raise UserError(NO_PAIRS)
    table = pa.concat_tables(Occurrences((source, target), grid, longest, threads).rows())
    return table if _sorts_by_words(source, target) else table.sort_by(PAIR_ORDER)


class _LinkedBlocks:
    """Linked text, read in blocks whose counting fits in `memory_mb`."""

    def __init__(self, files: Sequence[PathLike], memory_mb: int, threads: int, longest: int = 0) -> None:
        """`files` are the source, the target and the links. `longest` is the most words in a phrase."""
        self.files, self.memory_mb, self.threads, self.longest = Blocks(files), memory_mb, threads, longest
        self.files.require_text(2)
        self.sizes = self.files.words[0] + self.files.words[1]
        self.room = max(memory_mb - OWN_MB, 10) * BOXES_PER_MB

    def blocks(self, boxes: int, shard: Shard = WHOLE) -> Iterator[tuple[int, list[Text], Links]]:
        bounds = even_bounds(self.sizes, boxes // BOXES_PER_WORD, shard.of)
        for _, first, (source, target, text) in self.files.read(bounds, shard):
            links = parse_links(text, self.files.paths[2], first)
            check_inside(links, source, target, self.files.paths[2], first)
            yield first, [source, target], links

    def count_words(self, output: PathLike, scratch: Path) -> None:
        blocks = self.blocks(min(self.room, MOST_BOXES))
        grids = ((sides, make_grid(sides[0], sides[1], links)) for _, sides, links in blocks)
        words.write_probabilities(grids, output, scratch, self.memory_mb, self.threads)

    def _partial_counts(
        self, first: int, sides: list[Text], links: Links, known: Known
    ) -> Iterator[pa.Table]:
        grid = make_grid(sides[0], sides[1], links)
        if (boxes := count_boxes(grid, self.longest)) > self.room and len(sides[0]) > 1:
            for half in np.array_split(np.arange(len(sides[0])), 2):
                texts = [side.take(half) for side in sides]
                yield from self._partial_counts(first + int(half[0]), texts, take_links(links, half), known)
        elif boxes:
            yield from Occurrences(sides, grid, self.longest, self.threads, known).partial_counts(first)

    def extract_in_memory(self, output: PathLike) -> bool:
        """Write the table, if that can be done without blocks."""
        if self.sizes.sum() > self.room // BOXES_PER_WORD:
            return False
        ((_, sides, links),) = self.blocks(self.room)
        boxes = count_boxes(grid := make_grid(sides[0], sides[1], links), self.longest)
        if not boxes:
            raise UserError(NO_PAIRS)
        if boxes > self.room or not _sorts_by_words(*sides):
            return False
        pairs = write_blocks(Occurrences(sides, grid, self.longest, self.threads).rows(), SCHEMA, output)
        log.info("Extracted %s phrase pairs.", f"{pairs:,}")
        return True

    def count_pairs(self, probabilities: PathLike, output: PathLike, scratch: Path, shard: Shard) -> None:
        known = partial(words.look_up, probabilities, scratch, self.memory_mb // 2)
        progress = Progress("extracting, sentences", len(self.sizes) // shard.of)
        with table_writer(output, PARTIAL) as writer:
            for first, sides, links in self.blocks(min(self.room, MOST_BOXES), shard):
                for counts in self._partial_counts(first, sides, links, known):
                    writer.write_table(counts)
                progress.advance(len(sides[0]))


def extract(
    source: PathLike,
    target: PathLike,
    links: PathLike,
    output: PathLike,
    settings: ExtractSettings | None = None,
    threads: int = 1,
    memory_mb: int = MEMORY_MB,
) -> None:
    """Extract and score the phrase pairs of two tokenised files and their links, into Parquet."""
    check_output(output, inputs=[source, target, links])
    longest = (settings or ExtractSettings()).max_length
    corpus = _LinkedBlocks([source, target, links], memory_mb, threads, longest)
    if corpus.extract_in_memory(output):
        return
    with scratch_folder(output) as scratch:
        corpus.count_words(probabilities := scratch / "words.parquet", scratch)
        corpus.count_pairs(probabilities, counts := scratch / "counts.parquet", scratch, WHOLE)
        merge_counts([counts], output, scratch, memory_mb, threads)


def count_words(
    source: PathLike,
    target: PathLike,
    links: PathLike,
    output: PathLike,
    threads: int = 1,
    memory_mb: int = MEMORY_MB,
) -> None:
    """Write the word translation probabilities that every shard of an extraction needs."""
    with scratch_folder(output) as scratch:
        _LinkedBlocks([source, target, links], memory_mb, threads).count_words(output, scratch)


def extract_shard(
    source: PathLike,
    target: PathLike,
    links: PathLike,
    probabilities: PathLike,
    output: PathLike,
    settings: ExtractSettings,
    shard: Shard,
    threads: int = 1,
    memory_mb: int = MEMORY_MB,
) -> None:
    """Write the partial counts of a shard's blocks, given the file from `count_words`."""
    with scratch_folder(output) as scratch:
        corpus = _LinkedBlocks([source, target, links], memory_mb, threads, settings.max_length)
        corpus.count_pairs(probabilities, output, scratch, shard)
