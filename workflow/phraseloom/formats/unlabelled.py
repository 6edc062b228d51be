"""A file whose name does not give its format: `a ||| b` lines, or another format known by its start."""

import re
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path

from phraseloom.errors import UserError
from phraseloom.formats.base import NoPairs, Request, Unit
from phraseloom.formats.delimited import has_header
from phraseloom.formats.endings import FORMATS, extension
from phraseloom.text.lines import open_binary, read_chunks

_SEPARATOR = re.compile(r"(?<![^ \t])\|\|\|(?![^ \t])")
_OPENINGS = {
    "jsonl": r'\s*(\[\s*)?\{\s*"',
    "catalog": r"\s*(#[^\n]*\n\s*)*+(msgid|msgctxt) ",
    "delimited": r"%\d{8}~\d|#[^\n]*tab-separated",  # Wordfast and OmegaT
}
_ROOT = re.compile(
    r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)*+<(?:\w+:)?(\w+)", re.DOTALL
)
_ROOTS = {
    "tmx": "tmx",
    "xliff": "xliff",
    "martif": "tbx",
    "tbx": "tbx",
    "TS": "qt",
    "dataset": "wmt",
    "resources": "android",
}


def format_by_start(head: str) -> str | None:
    """The module for a text that starts with `head`, if that shows its format."""
    if (root := _ROOT.match(head)) and root[1] in _ROOTS:
        return _ROOTS[root[1]]
    return next((module for module, opening in _OPENINGS.items() if re.match(opening, head)), None)


def read(files: Sequence[Path], request: Request) -> Iterator[Unit]:
    (path,) = files
    if not path.is_file():
        raise UserError("a pipe has no name to tell its format by. Save it as a file first.", path)
    reader = _recognize(path, request)
    if reader is None:
        return _barred_lines(path, request)
    return import_module(f"{__package__}.{reader}").read(files, request)


def _recognize(path: Path, request: Request) -> str | None:
    """The reader for `path`; None for `a ||| b` lines."""
    with open_binary(path) as stream:
        if stream.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            raise NoPairs("this format cannot be read. Save it as .xlsx or .csv, or name it .zip.", path)
    head = next(read_chunks(path, request.settings.encoding), "")
    if reader := format_by_start(head):
        return reader
    lines = [line for line in head.split("\n")[:200] if line.strip()]
    barred, tabbed = (sum(separator in line for line in lines) for separator in ("|||", "\t"))
    if extension(path) in (".xml", ".ts") and not barred:
        raise NoPairs("is not TMX, XLIFF, TBX, a Qt catalogue or a WMT test set. Check the file.", path)
    if request.settings.delimiter or (tabbed >= barred and 2 * tabbed > len(lines)):
        return "delimited"
    if 2 * barred >= len(lines):
        return None
    if has_header([line.rstrip() for line in lines], path, request):
        return "delimited"
    raise NoPairs(
        "cannot find two languages in it. Give lines of 'source ||| target' or 'source<tab>target', "
        f"a file ending in {', '.join(FORMATS)}, or the prefix of two files such as x.{request.source} and "
        f"x.{request.target}.",
        path,
    )


def _barred_lines(path: Path, request: Request) -> Iterator[Unit]:
    for number, line in enumerate(request.lines(path), 1):
        if not line.strip():
            continue
        sides = _SEPARATOR.split(line)
        if len(sides) == 1:
            sides = line.split("|||")
        if len(sides) != 2:
            raise UserError(
                f"has {len(sides) - 1} '|||' where one must separate source from target. "
                "Mend the line; for text with '|||' as a word, use TSV or two files.",
                path,
                number,
            )
        yield Unit(sides[0], (sides[1],), path, number)
