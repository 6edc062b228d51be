"""The one place where a user's file is decompressed, decoded and cut into lines."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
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
# Latin code pages are too alike to tell apart in a short file, so only the commonest is a candidate.
_CANDIDATES = (
    *("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "cp1252"),
    *("cp1251", "koi8-r", "cp866", "iso8859-5", "cp1253", "cp1255", "cp1256", "cp874"),
    *("cp932", "euc_jp", "gb18030", "big5", "cp949"),
)
_BYTE_ORDER_MARKS = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_DECLARATION = re.compile(
    rb"""(?i)(?:<\?xml[^>]*encoding|content-type[^\n]*charset|<meta charset)=["']?([\w-]+)"""
)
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


def declared_encoding(head: bytes) -> str | None:
    """The encoding that an XML, HTML or PO file names at its start."""
    found = _DECLARATION.search(head)
    try:
        return codecs.lookup(found[1].decode()).name if found else None
    except LookupError:  # a template says "CHARSET"
        return None


def _detect(sample: bytes, head: bytes) -> str | None:
    """The encoding of `sample`, from a file that starts with `head`; None if it is not text."""
    text = sample.decode("utf-8", "surrogateescape")
    invalid = len(re.findall(r"[\udc80-\udcff]", text))
    if "\0" not in text and len(text) - len(text.encode("ascii", "ignore")) >= 2 * invalid:
        return "utf-8"  # perhaps with a damaged byte, which is reported rather than guessed around
    declared = declared_encoding(head)
    if declared and not declared.startswith(("utf", "ascii")) and declared != "iso8859-1":
        return declared
    import chardet

    guess = chardet.detect(sample, include_encodings=_CANDIDATES, prefer_superset=True)
    if guess["encoding"] is None:
        return None if invalid else "utf-8"  # text with a stray NUL
    return codecs.lookup(guess["encoding"]).name if guess["confidence"] > 0.025 else "cp1252"


class Decoder:
    """Turns the bytes of one file or stream into text, and remembers how they were encoded.

    The choice of encoding waits for the first byte beyond ASCII, so the input is read only once.
    """

    def __init__(self, path: PathLike, encoding: str | None = None, remedy: str = _REMEDY) -> None:
        self.path, self.encoding, self._remedy = path, encoding, remedy
        self.marked = False  # whether a byte-order mark came first
        try:
            "".encode(encoding or "ascii")
        except LookupError:
            raise UserError(f"unknown encoding '{encoding}'. {remedy}", path) from None

    def _choose(self, sample: bytes, head: bytes) -> str:
        encoding = _detect(sample, head)
        if encoding is None:
            raise UserError("is not a text file. Check the path and the file's extension.", self.path)
        if encoding not in ("utf-8", declared_encoding(head)):
            log.warning(
                "%s: not UTF-8, so read as %s. If that is wrong: %s", self.path, encoding, self._remedy
            )
        return encoding

    def texts(self, blocks: Iterable[bytes]) -> Iterator[str]:
        """The text of each block, with no byte-order mark and with its line ends unchanged."""
        blocks = iter(blocks)
        head = next(blocks, b"")
        mark = b""
        for encoding in _BYTE_ORDER_MARKS:
            if not mark and head.startswith("\ufeff".encode(encoding)):
                self.encoding, self.marked, mark = encoding, True, "\ufeff".encode(encoding)
        decoder, line = None, 1
        for block in chain(filter(None, chain([head.removeprefix(mark)], blocks)), [b""]):
            if not self.encoding and (not block.isascii() or (block is head and b"\0" in block)):
                if block[-1] > 127:  # perhaps half a character, which says nothing yet
                    block += next(blocks, b"")
                self.encoding = self._choose(block, head)
            if self.encoding and decoder is None:
                decoder = codecs.getincrementaldecoder(self.encoding)()
            try:
                text = decoder.decode(block, final=not block) if decoder else block.decode("ascii")
            except UnicodeError as error:
                line += block.count(b"\n", 0, getattr(error, "start", 0))
                raise UserError(
                    f"this is not valid {self.encoding}. {self._remedy}", self.path, line
                ) from None
            line += text.count("\n")
            if text:
                yield text

    def file_texts(self) -> Iterator[str]:
        with open_binary(self.path) as stream:
            yield from self.texts(iter(partial(stream.read, _CHUNK), b""))


def read_chunks(path: PathLike, encoding: str | None = None) -> Iterator[str]:
    """The file's text in blocks, with no byte-order mark and with its line ends unchanged."""
    return Decoder(path, encoding).file_texts()


def line_batches(texts: Iterable[str], path: PathLike) -> Iterator[list[str]]:
    """The whole lines that each of `texts` completes, without their ends. Only LF or CRLF ends a line."""
    rest, count = "", 0
    for chunk in texts:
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
        if lines:
            yield lines
    if rest:
        yield [rest.removesuffix("\r")]


def read_lines(path: PathLike, encoding: str | None = None) -> Iterator[str]:
    """The file's lines, without their ends."""
    for lines in line_batches(read_chunks(path, encoding), path):
        yield from lines
