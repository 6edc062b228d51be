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
_DECLARED_WITHIN = 1 << 15  # bytes; a PO header may follow a long list of translators
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_BYTE_ORDER_MARKS = {
    "\ufeff".encode(name): name for name in ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
}
_DECLARATION = re.compile(
    rb"""(?im)(?:\A\s*<\?xml[^>]*encoding|\A\s*<[\s\S]{0,4096}?\bmeta\b[^>]*charset"""  # XML and HTML
    rb"""|^(?:msgstr )?".{0,999}content-type:.{0,99}charset)=["']?([\w-]+)"""  # PO
)
_REMEDY = "Save it as UTF-8, or name its encoding in the setting read.encoding, such as cp1252."


class EncodingError(UserError):
    def __init__(self, cause: str, path: PathLike | None = None, line: int | None = None) -> None:
        super().__init__(f"{cause}. {_REMEDY}", path, line)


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


def encoding_of(head: bytes, setting: str | None = None) -> tuple[str, bytes]:
    """The encoding of a file that starts with `head`, and its byte-order mark."""
    encoding, mark = _known(head, setting)
    return encoding or _detected(head), mark


def _known(head: bytes, setting: str | None) -> tuple[str | None, bytes]:
    """As `encoding_of`, but with None where the encoding would be a guess."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return encoding, mark
    return setting or _evident(head), b""


def _evident(head: bytes) -> str | None:
    """UTF-8 if the text is that, even under a stale declaration; else what XML, HTML or PO declares.

    A few damaged bytes do not count, so that they are reported. chardet would name a code page for them.
    """
    text = head.decode(errors="replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    if beyond_ascii and beyond_ascii >= 2 * text.count("\ufffd") and "\0" not in text:
        return "utf-8"
    return _declared(head) or ("utf-8" if not beyond_ascii and "\0" not in text else None)


def _detected(head: bytes) -> str:
    import chardet

    found = chardet.detect(head, max_bytes=len(head), prefer_superset=True)["encoding"]
    return codecs.lookup(found or "utf-8").name


def _declared(head: bytes) -> str | None:
    if not (found := _DECLARATION.search(head[:_DECLARED_WITHIN])):
        return None
    try:
        name = codecs.lookup(found[1].decode()).name
    except LookupError:  # a template says "CHARSET"
        return None
    if name == "iso8859-1" and re.search(rb"[\x80-\x9f]", head):
        return "cp1252"  # as browsers read it: these bytes are quotation marks and dashes
    return None if name.startswith("utf") else name


def _decoder(encoding: str, path: PathLike, errors: str = "strict") -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)  # also refuses codecs that are not for text, such as base64
    except LookupError:
        raise EncodingError(f"unknown encoding '{encoding}'", path) from None
    return codecs.getincrementaldecoder(encoding)(errors)


def decoded(blocks: Iterator[bytes], path: PathLike, setting: str | None = None) -> Iterator[str]:
    """The text of each block, with no byte-order mark and with its line ends unchanged."""
    head = next(blocks, b"")
    if not head[-1:].isascii():  # perhaps half a character
        head += next(blocks, b"")
    encoding, mark = _checked_encoding(head, path, setting)
    yield from _decoded_as(encoding, chain([head.removeprefix(mark)], blocks), path)


def decoded_whole(content: bytes, path: PathLike, setting: str | None = None) -> tuple[str, str, bytes]:
    """A whole file's text, as `decoded` gives it, with its encoding and its byte-order mark."""
    encoding, mark = _checked_encoding(content, path, setting)
    return "".join(_decoded_as(encoding, [content.removeprefix(mark)], path)), encoding, mark


def _checked_encoding(head: bytes, path: PathLike, setting: str | None) -> tuple[str, bytes]:
    """As `encoding_of`, but warns of a guess, and refuses a file that is not text."""
    encoding, mark = _known(head, setting)
    if not encoding:
        encoding = _detected(head)
        if encoding != "utf-8":
            log.warning("%s: not UTF-8, so read as %s. If that is wrong: %s", path, encoding, _REMEDY)
        elif head.count(0) > 1 + len(head) // 8:
            raise EncodingError("is not a text file", path)
    return encoding, mark


def _decoded_as(encoding: str, blocks: Iterable[bytes], path: PathLike) -> Iterator[str]:
    decoder, line = _decoder(encoding, path), 1
    for block in chain(filter(None, blocks), [b""]):
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeError as error:
            line += block.count(b"\n", 0, getattr(error, "start", 0))
            raise EncodingError(f"this is not valid {encoding}", path, line) from None
        line += text.count("\n")
        if text:
            yield text


def read_bytes(path: PathLike, size: int = -1) -> bytes:
    with open_binary(path) as stream:
        return stream.read(size)


def peek_text(path: PathLike, setting: str | None = None) -> str:
    """The start of a file, to recognise its format by. Bytes that do not decode are replaced."""
    encoding, mark = encoding_of(head := read_bytes(path, _CHUNK), setting)
    return _decoder(encoding, path, "replace").decode(head.removeprefix(mark))


def read_chunks(path: PathLike, encoding: str | None = None) -> Iterator[str]:
    with open_binary(path) as stream:
        yield from decoded(iter(partial(stream.read, _CHUNK), b""), path, encoding)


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


def arriving_lines(stream: io.BufferedIOBase, encoding: str | None = None) -> Iterator[list[str]]:
    """The whole lines that a pipe or a terminal has to give, each time that it has any."""
    name = "the input"
    return line_batches(decoded(iter(partial(stream.read1, _CHUNK), b""), name, encoding), name)
