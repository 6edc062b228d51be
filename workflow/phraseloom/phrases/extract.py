"""The extraction stage: linked text in, a scored phrase table out.

A corpus that fits in memory is counted at once. A larger one is counted in blocks, which `merge` sums into
the very same table.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from phraseloom.align.links import Links, check_inside, parse_links, take_links
from phraseloom.arrays import Floats, Ints, Records
from phraseloom.errors import UserError
from phraseloom.files import PathLike, check_output
from phraseloom.ids.blocks import Blocks, even_bounds
from phraseloom.ids.ngrams import rank_ngrams
from phraseloom.ids.vocabulary import Text
from phraseloom.kernels import thread_map
from phraseloom.phrases import words
from phraseloom.phrases.boxes import Grid, count_boxes, find_boxes, make_grid
from phraseloom.phrases.counting import (
    Pairs,
    count_alignments,
    count_pairs,
    span_products,
    totals_by,
    word_weights,
)
from phraseloom.phrases.merge import PARTIAL, merge_counts
from phraseloom.phrases.scores import COUNTED, NO_PAIRS, ORIENTATION_SMOOTHING, scored, single
from phraseloom.phrases.settings import ExtractSettings
from phraseloom.phrases.spelling import alignment_column, phrase_column
from phraseloom.phrases.table import ROW_GROUP, table_writer, write_table
from phraseloom.progress import Progress, log
from phraseloom.shards import MEMORY_MB, WHOLE, Shard
from phraseloom.spill import OWN_MB, scratch_folder

__all__ = ["ORIENTATION_SMOOTHING", "count_words", "extract", "extract_shard", "phrase_table"]

SIDES = "source", "target"
BOXES_PER_MB = 3000  # occurrences of pairs that can be counted at once
BOXES_PER_WORD = 3  # of either side; a guess, which only decides how much text is read at once
MOST_BOXES = 4_000_000  # in a block of several; larger ones are no quicker

Known = Callable[[Sequence[Text], int, Ints, Ints], Floats]  # as `words.look_up`


def _phrase_keys(text: Text, starts: Ints, lengths: Ints, longest: int) -> Ints:
    """Numbers below `len(text.words) * longest` that are equal for equal phrases, and sort like them."""
    ranks = rank_ngrams(text.words, longest)
    return ranks[lengths - 1, starts].astype(np.int64) * longest + lengths - 1


def _pair_keys(sides: Sequence[Text], boxes: Records, longest: int, threads: int) -> tuple[Ints, int]:
    """Keys that sort as the pairs do, and the number by which they divide into a source's and a target's."""
    source, target = thread_map(
        lambda n: _phrase_keys(sides[n], boxes[SIDES[n]], boxes[f"{SIDES[n]}_length"], longest),
        (0, 1),
        threads,
    )
    width = len(sides[1].words) * longest
    return source * width + target, width


def _counted(sides: Sequence[Text], grid: Grid, pairs: Pairs, known: Known | None, threads: int) -> pa.Table:
    spans = [(pairs.boxes[side], pairs.boxes[f"{side}_length"]) for side in SIDES]
    ends = grid.link_source, grid.link_target

    def lexical() -> list[Floats]:
        weights = (
            word_weights(
                sides[n].words, sides[1 - n].words, ends[n], ends[1 - n], known and partial(known, sides, n)
            )
            for n in range(2)
        )
        return [single(span_products(own, *span)) for own, span in zip(weights, spans, strict=True)]

    jobs = [
        lambda: alignment_column(grid, pairs.boxes),
        lexical,
        lambda: phrase_column(sides[0], *spans[0]),
        lambda: phrase_column(sides[1], *spans[1]),
    ]
    alignments, weights, sources, targets = thread_map(lambda job: job(), jobs, threads)
    turns = pairs.orientations.reshape(-1, 6).T
    return pa.table([sources, targets, alignments, *weights, pairs.counts, *turns], schema=COUNTED)


def phrase_table(source: Text, target: Text, links: Links, longest: int, threads: int = 1) -> pa.Table:
    """Every phrase pair of the linked text with its scores, sorted by source and target."""
    grid = make_grid(source, target, links)
    boxes = find_boxes(grid, longest)
    if not len(boxes):
        raise UserError(NO_PAIRS)
    keys, width = _pair_keys((source, target), boxes, longest, threads)
    pairs, keys = count_pairs(grid, boxes, keys)
    totals = [totals_by(side, pairs.counts) for side in np.divmod(keys, width)]
    table = scored(_counted((source, target), grid, pairs, None, threads), *totals)
    # Sorting by words is sorting by bytes, unless some word holds a character that sorts before the space.
    if min("".join(source.vocabulary + target.vocabulary)) < " ":
        return table.sort_by([(side, "ascending") for side in SIDES])
    return table


class _Corpus:
    """Linked text, read in blocks whose counting fits in `memory_mb`."""

    def __init__(self, source: PathLike, target: PathLike, links: PathLike, memory_mb: int) -> None:
        self.files, self.memory_mb = Blocks([source, target, links]), memory_mb
        self.files.require_text(2)
        self.sizes = self.files.words[0] + self.files.words[1]
        self.room = max(memory_mb - OWN_MB, 10) * BOXES_PER_MB

    def blocks(self, boxes: int, shard: Shard = WHOLE) -> Iterator[tuple[int, list[Text], Links]]:
        bounds = even_bounds(self.sizes, boxes // BOXES_PER_WORD, shard.of)
        for _, first, (source, target, text) in self.files.read(bounds, shard):
            links = parse_links(text, self.files.paths[2], first)
            check_inside(links, source, target, self.files.paths[2], first)
            yield first, [source, target], links

    def count_words(self, output: PathLike, scratch: Path, threads: int) -> None:
        grids = (
            (sides, make_grid(sides[0], sides[1], links))
            for _, sides, links in self.blocks(min(self.room, MOST_BOXES))
        )
        words.write_probabilities(grids, output, scratch, self.memory_mb, threads)

    def _partial_counts(
        self, first: int, sides: Sequence[Text], links: Links, longest: int, known: Known, threads: int
    ) -> Iterator[pa.Table]:
        grid = make_grid(sides[0], sides[1], links)
        if count_boxes(grid, longest) > self.room and len(sides[0]) > 1:
            for half in np.array_split(np.arange(len(sides[0])), 2):
                texts = [side.take(half) for side in sides]
                yield from self._partial_counts(
                    first + int(half[0]), texts, take_links(links, half), longest, known, threads
                )
        elif len(boxes := find_boxes(grid, longest)):
            pairs, places = count_alignments(grid, boxes, _pair_keys(sides, boxes, longest, threads)[0])
            yield _counted(sides, grid, pairs, known, threads).append_column(
                "first", [places + (first << 32)]
            )

    def count_pairs(
        self,
        probabilities: PathLike,
        output: PathLike,
        scratch: Path,
        longest: int,
        threads: int,
        shard: Shard = WHOLE,
    ) -> None:
        known = partial(words.look_up, probabilities, scratch, self.memory_mb // 2)
        progress = Progress("extracting, sentences", len(self.sizes) // shard.of)
        with table_writer(output, PARTIAL) as writer:
            for first, sides, links in self.blocks(min(self.room, MOST_BOXES), shard):
                for counts in self._partial_counts(first, sides, links, longest, known, threads):
                    writer.write_table(counts, ROW_GROUP)
                    del counts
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
    corpus, longest = _Corpus(source, target, links, memory_mb), (settings or ExtractSettings()).max_length
    if corpus.sizes.sum() <= corpus.room // BOXES_PER_WORD:
        ((_, (sources, targets), linked),) = corpus.blocks(corpus.room)
        if count_boxes(make_grid(sources, targets, linked), longest) <= corpus.room:
            write_table(table := phrase_table(sources, targets, linked, longest, threads), output)
            log.info("Extracted %s phrase pairs.", f"{table.num_rows:,}")
            return
        del sources, targets, linked
    with scratch_folder(output) as scratch:
        corpus.count_words(probabilities := scratch / "words.parquet", scratch, threads)
        corpus.count_pairs(probabilities, counts := scratch / "counts.parquet", scratch, longest, threads)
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
        _Corpus(source, target, links, memory_mb).count_words(output, scratch, threads)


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
        corpus = _Corpus(source, target, links, memory_mb)
        corpus.count_pairs(probabilities, output, scratch, settings.max_length, threads, shard)
