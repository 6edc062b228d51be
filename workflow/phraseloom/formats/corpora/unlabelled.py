"""A file whose name does not give its format: `a ||| b` lines, or another format known by its start."""

import re
from collections.abc import Iterator
from pathlib import Path

from phraseloom.errors import UserError
from phraseloom.formats.base import NoPairs, Request, Unit
from phraseloom.formats.registry import Kind, by_content, by_suffix, corpus_suffixes
from phraseloom.formats.tables import delimited
from phraseloom.text.lines import peek_text, read_bytes

_SEPARATOR = re.compile(r"(?<![^ \t])\|\|\|(?![^ \t])")


def read(path: Path, request: Request) -> Iterator[Unit]:
    if not path.is_file():
        raise UserError("a pipe has no name to tell its format by. Save it as a file first.", path)
    if read_bytes(path, 4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):  # zip, and Office before 2007
        raise NoPairs("this format cannot be read. Save it as .xlsx or .csv, or name it .zip.", path)
    head = peek_text(path, request.settings.encoding)
    if format := by_content(head):
        return format.read([path], request)
    lines = [line for line in head.split("\n")[:200] if line.strip()]
    barred, tabbed = (sum(separator in line for line in lines) for separator in ("|||", "\t"))
    if by_suffix(path, Kind.BILINGUAL, Kind.KEYED) and not barred:
        raise NoPairs("is not TMX, XLIFF, TBX, a Qt catalogue or a WMT test set. Check the file.", path)
    if request.settings.delimiter or (tabbed >= barred and 2 * tabbed > len(lines)):
        return delimited.read(path, request)
    if 2 * barred >= len(lines):
        return _barred_lines(path, request)
    if delimited.has_header(head, path, request):
        return delimited.read(path, request)
    raise NoPairs(
        "cannot find two languages in it. Give lines of 'source ||| target' or 'source<tab>target', "
        f"a file ending in {', '.join(corpus_suffixes())}, or the prefix of two files such as "
        f"x.{request.source} and x.{request.target}.",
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
