"""The one place where a user's file is decompressed, decoded and cut into lines."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from phraseloom.errors import UserError
from phraseloom.files import PathLike
from phraseloom.progress import log

MAX_LINE = 1_000_000  # characters
MAX_EXPANSION = 250  # decompressed bytes per stored byte, once past FREE_EXPANSION bytes
FREE_EXPANSION = 64 << 20

_CHUNK = 1 << 18
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_DECLARATION = re.compile(rb"""(?:<\?xml[^>]*encoding=["']|"Content-Type:[^\n]*charset=)([\w-]+)""")
_REMEDY = "Save it as UTF-8, or name its encoding in the setting read.encoding."


def check_expansion(path: PathLike, stored: int, expanded: int) -> None:
    """Refuse compressed data that grows far more than any real text does."""
    if expanded > max(FREE_EXPANSION, MAX_EXPANSION * stored):
        raise UserError(
            f"expands to more than {MAX_EXPANSION} times its size, which is the limit. "
            "If it really is text, decompress it first.",
            path,
        )


class _Decompressed(io.RawIOBase):
    """A decompressor's output, with its failures turned into messages."""

    def __init__(self, path: PathLike, stored: IO[bytes], stream: io.BufferedIOBase) -> None:
        self._path, self._stored, self._stream = path, stored, stream
        self._size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._stream.readinto(buffer)
        except (EOFError, OSError, zlib.error, lzma.LZMAError):
            raise UserError("is truncated or damaged. Download or copy it again.", self._path) from None
        self._size += size
        if self._stored.seekable():
            check_expansion(self._path, self._stored.tell(), self._size)
        return size


@contextmanager
def open_binary(path: PathLike) -> Iterator[IO[bytes]]:
    """The file's bytes, decompressed if they are gzip, bzip2 or xz, whatever the file is called."""
    try:
        stored = Path(path).open("rb")  # noqa: SIM115
    except (FileNotFoundError, NotADirectoryError):
        raise UserError("no such file. Check the path.", path) from None
    except IsADirectoryError:
        raise UserError("is a folder, but a file is needed here. Check the path.", path) from None
    with stored:
        head = stored.peek(10)
        for magic, decompress in _DECOMPRESSORS.items():
            if re.match(magic, head):
                with decompress(stored) as stream:
                    yield io.BufferedReader(_Decompressed(path, stored, stream), _CHUNK)
                return
        yield stored


def _wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32, if the file starts with their mark or has the zero bytes of unmarked UTF-16."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return encoding
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 100 + 4 * min(even, odd) + 1:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _narrow_encoding(path: PathLike, head: bytes, sample: bytes) -> str:
    """The encoding of a file that starts with `head` and whose first non-ASCII bytes are in `sample`."""
    as_utf8 = codecs.getincrementaldecoder("utf-8")("replace").decode(sample)
    invalid = as_utf8.count("\ufffd") - sample.count("\ufffd".encode())
    valid = len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) - invalid
    if valid >= invalid or head.startswith(codecs.BOM_UTF8):
        return "utf-8"
    if b"\0" in sample:
        raise UserError("is not a text file. Check the path and the file's extension.", path)
    declared = _DECLARATION.search(head)
    if declared and not re.match(rb"(?i)utf|charset|ascii|iso-?8859-1$", declared[1]):
        return declared[1].decode()
    encoding = "Windows-1252"
    # Detectors confuse the Latin code pages, so they are asked only about text that is not Latin.
    if 2 * sum(map(len, re.findall(rb"[\x80-\xff]{4,}", sample))) > valid + invalid:
        from charset_normalizer import from_bytes

        guess = from_bytes(sample[: sample.rfind(b"\n") + 1] or sample).best()
        encoding = guess.encoding if guess else encoding
    log.warning("%s: not UTF-8, so read as %s. If that is wrong, set read.encoding.", path, encoding)
    return encoding


def _decoder(path: PathLike, encoding: str) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)
    except LookupError:
        raise UserError(f"unknown encoding '{encoding}'. {_REMEDY}", path) from None
    return codecs.getincrementaldecoder(encoding)()


def read_chunks(path: PathLike, encoding: str | None = None) -> Iterator[str]:
    """The file's text in blocks, with no byte-order mark and with its line ends unchanged.

    Reads once, so a pipe will do: the choice of encoding waits for the first byte beyond ASCII.
    """
    with open_binary(path) as stream:
        block = head = stream.read(_CHUNK)
        if wide := _wide_encoding(head):
            if not encoding and not head.startswith(tuple(_BYTE_ORDER_MARKS)):
                log.warning("%s: read as %s. If that is wrong, set read.encoding.", path, wide.upper())
            encoding = wide
        elif head.startswith(codecs.BOM_UTF8):
            encoding = "utf-8"
        decoder = _decoder(path, encoding) if encoding else None
        line = 1
        while block:
            following = stream.read(_CHUNK)
            if decoder is None and not block.isascii():
                encoding = _narrow_encoding(path, head, block + following)
                decoder = _decoder(path, encoding)
            try:
                text = decoder.decode(block, final=not following) if decoder else block.decode("ascii")
            except UnicodeError as error:
                line += block.count(b"\n", 0, getattr(error, "start", 0))
                raise UserError(f"this is not valid {encoding}. {_REMEDY}", path, line) from None
            yield text.removeprefix("\ufeff") if block is head else text
            line += text.count("\n")
            block = following


def read_lines(path: PathLike, encoding: str | None = None) -> Iterator[str]:
    """The file's lines, without their ends. Only LF or CRLF ends a line."""
    rest, count = "", 0
    for chunk in read_chunks(path, encoding):
        text = rest + chunk
        lines = (text.replace("\r\n", "\n") if "\r" in text else text).split("\n")
        if len(lines[0]) > MAX_LINE:  # a later line is shorter than its chunk
            raise UserError(
                f"longer than the limit of {MAX_LINE:,} characters. Put each sentence on a line of its own.",
                path,
                count + 1,
            )
        rest = lines.pop()
        count += len(lines)
        yield from lines
    if rest:
        yield rest.removesuffix("\r")
