"""gettext catalogues, PO and MO."""

import gettext
import re
import struct
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polib

from phraseloom.errors import UserError
from phraseloom.formats.base import Request, Unit
from phraseloom.formats.sources import extension
from phraseloom.text.languages import closeness, is_code
from phraseloom.text.lines import open_binary

_DEFAULT_TEXT = re.compile(r'^Default: "(.*)"$', re.MULTILINE | re.DOTALL)  # Zope: the msgid is only a key


def read(files: Sequence[Path], request: Request) -> Iterator[Unit]:
    (path,) = files
    catalog = _parse_mo(path) if extension(path) == ".mo" else _parse_po(path, request)
    backwards = _is_backwards(path, catalog.metadata, request)
    forms = _plural_forms(catalog.metadata.get("Plural-Forms", ""))
    for number, entry in enumerate(catalog, 1):
        if entry.obsolete or "fuzzy" in entry.flags:
            request.skipped["obsolete" if entry.obsolete else "fuzzy"] += 1
            continue
        for original, translation in _pairs(entry, forms):
            if not translation:
                request.skipped["no translation"] += 1
            elif original:
                source, target = (translation, original) if backwards else (original, translation)
                yield Unit(source, (target,), path, getattr(entry, "linenum", None) or number)


def _parse_po(path: Path, request: Request) -> Any:
    # Given a string, polib also breaks lines at U+2028 and the like; given a file, at a lone CR.
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "catalog.po")
        with copy.open("w", encoding="utf-8") as stream:
            stream.writelines(line.rstrip().replace("\r", "\\r") + "\n" for line in request.lines(path))
        try:
            return polib.pofile(str(copy), encoding="utf-8")
        except (OSError, ValueError, IndexError) as error:
            line = re.search(r"\(line (\d+)\)", str(error))
            message = "this is not valid PO syntax. Check the quotes here, or run msgfmt --check."
            raise UserError(message, path, int(line[1]) if line else None) from None


def _parse_mo(path: Path) -> Any:
    with open_binary(path) as stream:
        content = stream.read()
    try:
        catalog = polib.mofile(content)
        _check_complete(content)
    except (OSError, ValueError, LookupError, struct.error):
        raise UserError("is truncated, or not an MO file. Compile it again, or give the PO.", path) from None
    for entry in catalog:
        entry.flags, entry.comment = [], ""
    return catalog


def _check_complete(content: bytes) -> None:
    """polib takes a string that the end of the file cuts short for a whole one."""
    order = "<" if content.startswith(b"\xde") else ">"
    count, _, table = struct.unpack_from(f"{order}3I", content, 8)
    spans = struct.iter_unpack(f"{order}2I", content[table : table + 8 * count])
    if any(length + offset > len(content) for length, offset in spans):
        raise ValueError


def _is_backwards(path: Path, header: dict[str, str], request: Request) -> bool:
    """Whether the catalogue translates into the source language. Refuses one for another language."""
    language = header.get("Language", "").partition("@")[0].partition(".")[0]
    if not language and path.parent.name == "LC_MESSAGES":
        language = path.parent.parent.name
    if not is_code(language) or request.positions([language])[1]:
        return False
    original = header.get("X-Source-Language", "en")
    if closeness(request.source, language) and closeness(request.target, original):
        return True
    raise request.no_pairs(path, [f"{language} (by its Language header)"])


def _plural_forms(declaration: str) -> tuple[int, int]:
    """Which forms translate the singular and the plural: in Arabic, not the first two."""
    try:
        form = gettext.c2py(declaration.partition("plural=")[2].partition(";")[0])
        return form(1), form(3)
    except (ValueError, ArithmeticError, SyntaxError):
        return 0, 1


def _pairs(entry: Any, forms: tuple[int, int]) -> list[tuple[str, str]]:
    if entry.msgid_plural:
        translations = entry.msgstr_plural
        originals = zip((entry.msgid, entry.msgid_plural), forms, strict=True)
        return [(text, translations.get(min(form, len(translations) - 1), "")) for text, form in originals]
    default = _DEFAULT_TEXT.search(entry.comment)
    return [(default[1].replace("\n", " ").replace('\\"', '"') if default else entry.msgid, entry.msgstr)]
