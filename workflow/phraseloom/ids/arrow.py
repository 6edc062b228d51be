"""Between Arrow's columns of text and the kernels' strings."""

import numpy as np
import pyarrow as pa

from phraseloom.arrays import Ints
from phraseloom.ids.strings import Strings
from phraseloom.kernels import kernel, scramble


def strings_of(texts: pa.Array) -> Strings:
    """A copy of the texts, since kernels are compiled for arrays that can be written."""
    texts = texts.cast(pa.large_string())
    _, offsets, data = texts.buffers()
    ends = np.frombuffer(offsets, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    return Strings(np.frombuffer(data or b"", np.uint8)[ends[0] : ends[-1]].copy(), ends - ends[0])


@kernel
def _hash(strings: Strings, seed: int, hashes: Ints) -> None:
    for index in range(len(hashes)):
        digest = 0
        for position in range(strings.offsets[index], strings.offsets[index + 1]):
            digest = digest * 1_000_003 + strings.data[position]
        hashes[index] = scramble(digest, seed)


def hash_texts(texts: pa.ChunkedArray, seed: int = 0) -> Ints:
    """A 31-bit number for each text, the same on every machine."""
    parts = [np.empty(len(chunk), np.int64) for chunk in texts.chunks]
    for chunk, hashes in zip(texts.chunks, parts, strict=True):
        _hash(strings_of(chunk), seed, hashes)
    return np.concatenate([np.zeros(0, np.int64), *parts])
