"""Lines from a pipe or a terminal, handed over as soon as they arrive."""

import codecs
import io
from collections.abc import Iterator

from phraseloom.errors import UserError
from phraseloom.progress import log
from phraseloom.text.lines import MAX_LINE

_CHUNK = 1 << 18
_FALLBACK = "phraseloom.windows-1252"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_FALLBACK, _as_windows_1252)


def _texts(stream: io.BufferedIOBase) -> Iterator[str]:
    block = stream.read1(_CHUNK)
    wide = block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    decoder = codecs.getincrementaldecoder("utf-16" if wide else "utf-8-sig")("replace" if wide else "strict")
    while True:
        state = decoder.getstate()
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeDecodeError:
            log.warning("The input is not UTF-8, so it is read as Windows-1252.")
            decoder.setstate(state)
            decoder.errors = _FALLBACK
            continue
        yield text
        if not block:
            return
        block = stream.read1(_CHUNK)


def arriving_lines(stream: io.BufferedIOBase) -> Iterator[list[str]]:
    """Each time that the stream has whole lines to give, all of them."""
    rest, count = "", 0
    for text in _texts(stream):
        lines = (rest + text).split("\n")
        if len(lines[0]) > MAX_LINE:
            raise UserError(
                f"longer than the limit of {MAX_LINE:,} characters. Split it.", "the input", count + 1
            )
        rest = lines.pop()
        count += len(lines)
        if lines:
            yield [line.removesuffix("\r") for line in lines]
    if rest:
        yield [rest.removesuffix("\r")]
