"""Phrases and their internal links as Arrow's columns of text."""

import numpy as np
import pyarrow as pa

from phraseloom.align.links import Links, link_text
from phraseloom.arrays import Ints, Records, offsets_of, ranges
from phraseloom.ids.strings import Strings, join_spans
from phraseloom.ids.vocabulary import Text
from phraseloom.phrases.boxes import Grid
from phraseloom.phrases.table import ROW_GROUP


def _arrow(strings: Strings) -> pa.ChunkedArray:
    """The strings as a column, in chunks that are small enough for Arrow's 32-bit offsets."""
    chunks = []
    for first in range(0, len(strings.offsets) - 1, ROW_GROUP):
        offsets = strings.offsets[first : first + ROW_GROUP + 1]
        buffers = (offsets - offsets[0]).astype(np.int32), strings.data[offsets[0] : offsets[-1]]
        chunks.append(pa.StringArray.from_buffers(len(offsets) - 1, *map(pa.py_buffer, buffers)))
    return pa.chunked_array(chunks, pa.string())


def phrase_column(text: Text, starts: Ints, lengths: Ints) -> pa.ChunkedArray:
    return _arrow(join_spans(text.packed_vocabulary, text.words, starts, lengths))


def alignment_column(grid: Grid, boxes: Records) -> pa.ChunkedArray:
    chunks = []
    for first in range(0, len(boxes), ROW_GROUP):
        part = boxes[first : first + ROW_GROUP]
        starts = grid.first_link[part["target"]]
        lengths = grid.first_link[part["target"] + part["target_length"]] - starts
        inside = ranges(starts, lengths)
        source = grid.link_source[inside] - np.repeat(part["source"], lengths)
        target = grid.link_target[inside] - np.repeat(part["target"], lengths)
        text = link_text(Links(source, target, offsets_of(lengths)))
        chunks += phrase_column(text, text.offsets[:-1], lengths).chunks
    return pa.chunked_array(chunks)
