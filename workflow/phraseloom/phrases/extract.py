"""The extraction stage: linked text in, a scored phrase table out."""

import numpy as np
import pyarrow as pa

from phraseloom.align.links import Links, check_inside, link_text, read_links
from phraseloom.arrays import Floats, Ints, Records, offsets_of, ranges
from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.kernels import thread_map
from phraseloom.phrases.boxes import Grid, find_boxes, make_grid
from phraseloom.phrases.counting import count_pairs, span_products, totals_by, word_weights
from phraseloom.phrases.settings import ExtractSettings
from phraseloom.phrases.table import REORDERING_COLUMNS, ROW_GROUP, SCORE_COLUMNS, write_table
from phraseloom.progress import Progress, log
from phraseloom.text.ngrams import rank_ngrams
from phraseloom.text.strings import Strings, join_spans
from phraseloom.text.vocabulary import Text, check_line_counts, read_parallel

ORIENTATION_SMOOTHING = 0.5


def _arrow(strings: Strings) -> pa.ChunkedArray:
    """The strings as a column, in chunks that are small enough for Arrow's 32-bit offsets."""
    chunks = []
    for first in range(0, len(strings.offsets) - 1, ROW_GROUP):
        offsets = strings.offsets[first : first + ROW_GROUP + 1]
        buffers = (offsets - offsets[0]).astype(np.int32), strings.data[offsets[0] : offsets[-1]]
        chunks.append(pa.StringArray.from_buffers(len(offsets) - 1, *map(pa.py_buffer, buffers)))
    return pa.chunked_array(chunks, pa.string())


def _phrase_keys(text: Text, starts: Ints, lengths: Ints, longest: int) -> Ints:
    """Numbers below `len(text.words) * longest` that are equal for equal phrases, and sort like them."""
    ranks = rank_ngrams(text.words, longest)
    return ranks[lengths - 1, starts].astype(np.int64) * longest + lengths - 1


def _phrases(text: Text, starts: Ints, lengths: Ints) -> pa.ChunkedArray:
    return _arrow(join_spans(text.vocabulary, text.words, starts, lengths))


def _alignments(grid: Grid, boxes: Records) -> pa.ChunkedArray:
    chunks = []
    for first in range(0, len(boxes), ROW_GROUP):
        part = boxes[first : first + ROW_GROUP]
        starts = grid.first_link[part["target"]]
        lengths = grid.first_link[part["target"] + part["target_length"]] - starts
        inside = ranges(starts, lengths)
        source = grid.link_source[inside] - np.repeat(part["source"], lengths)
        target = grid.link_target[inside] - np.repeat(part["target"], lengths)
        text = link_text(Links(source, target, offsets_of(lengths)))
        chunks += _phrases(text, text.offsets[:-1], lengths).chunks
    return pa.chunked_array(chunks)


def phrase_table(source: Text, target: Text, links: Links, longest: int, threads: int = 1) -> pa.Table:
    """Every phrase pair of the linked text with its scores, sorted by source and target."""
    progress = Progress("extracting, steps", 4)
    grid = make_grid(source, target, links)
    boxes = find_boxes(grid, longest)
    if not len(boxes):
        raise UserError(
            "the links give no phrase pair. Check that they belong to this text and are not empty."
        )
    progress.advance()
    sides = {"source": source, "target": target}
    source_keys, target_keys = thread_map(
        lambda side: _phrase_keys(sides[side], boxes[side], boxes[f"{side}_length"], longest), sides, threads
    )
    progress.advance()
    width = len(target.words) * longest
    pairs, keys = count_pairs(grid, boxes, source_keys * width + target_keys)
    progress.advance()
    source_counts, target_counts = (totals_by(side, pairs.counts) for side in np.divmod(keys, width))
    source_spans = pairs.boxes["source"], pairs.boxes["source_length"]
    target_spans = pairs.boxes["target"], pairs.boxes["target_length"]

    def scores() -> list[Floats]:
        source_weights = word_weights(source.words, target.words, grid.link_source, grid.link_target)
        target_weights = word_weights(target.words, source.words, grid.link_target, grid.link_source)
        return [
            pairs.counts / target_counts,
            span_products(source_weights, *source_spans),
            pairs.counts / source_counts,
            span_products(target_weights, *target_spans),
        ]

    jobs = [
        lambda: _alignments(grid, pairs.boxes),
        scores,
        lambda: _phrases(source, *source_spans),
        lambda: _phrases(target, *target_spans),
    ]
    alignments, probabilities, sources, targets = thread_map(lambda job: job(), jobs, threads)
    seen = pairs.counts + 3 * ORIENTATION_SMOOTHING
    reordering = ((column + ORIENTATION_SMOOTHING) / seen for column in pairs.orientations.reshape(-1, 6).T)
    table = pa.table(
        {
            "source": sources,
            "target": targets,
            **{name: _single(column) for name, column in zip(SCORE_COLUMNS, probabilities, strict=True)},
            "count": pairs.counts,
            "source_count": source_counts,
            "target_count": target_counts,
            "alignment": alignments,
            **{name: _single(column) for name, column in zip(REORDERING_COLUMNS, reordering, strict=True)},
        }
    )
    # Sorting by words is sorting by bytes, unless some word holds a character that sorts before the space.
    if min("".join(source.vocabulary + target.vocabulary)) < " ":
        return table.sort_by([("source", "ascending"), ("target", "ascending")])
    return table


def _single(probabilities: Floats) -> Floats:
    """Single precision, in which the least likely must not become zero."""
    return np.clip(probabilities, np.finfo(np.float32).tiny, 1).astype(np.float32)


def extract(
    source: PathLike,
    target: PathLike,
    links: PathLike,
    output: PathLike,
    settings: ExtractSettings | None = None,
    threads: int = 1,
) -> None:
    """Extract and score the phrase pairs of two tokenised files and their links, into Parquet."""
    sides = read_parallel(source, target)
    linked = read_links(links)
    check_line_counts(source, len(sides[0]), links, len(linked.offsets) - 1)
    check_inside(linked, *sides, links)
    table = phrase_table(*sides, linked, (settings or ExtractSettings()).max_length, threads)
    write_table(table, output)
    log.info("Extracted %s phrase pairs.", f"{table.num_rows:,}")
