"""Lines from a pipe or a terminal, handed over as soon as they arrive."""

import io
from collections.abc import Iterator
from functools import partial

from phraseloom.text.lines import Decoder, line_batches

_CHUNK = 1 << 18
_NAME = "the input"


def arriving_lines(stream: io.BufferedIOBase, encoding: str | None = None) -> Iterator[list[str]]:
    """Each time that the stream has whole lines to give, all of them."""
    decoder = Decoder(_NAME, encoding, "Convert it to UTF-8.")
    return line_batches(decoder.texts(iter(partial(stream.read1, _CHUNK), b"")), _NAME)
