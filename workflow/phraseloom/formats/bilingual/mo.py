"""gettext's compiled catalogues."""

import struct
from collections.abc import Iterator
from pathlib import Path

import polib

from phraseloom.errors import UserError
from phraseloom.formats.bilingual.po import Field, Message
from phraseloom.text.lines import read_bytes


def parse(path: Path) -> Iterator[Message]:
    """The messages as a PO file has them, header first."""
    content = read_bytes(path)
    try:
        catalog = polib.mofile(content)
        _check_complete(content)
    except (OSError, ValueError, LookupError, struct.error):
        raise UserError("is truncated, or not an MO file. Compile it again, or give the PO.", path) from None
    for number, entry in enumerate([catalog.metadata_as_entry(), *catalog]):
        texts = {"msgid": entry.msgid, "msgstr": entry.msgstr}
        if entry.msgid_plural:
            texts = {"msgid": entry.msgid, "msgid_plural": entry.msgid_plural}
            texts |= {f"msgstr[{index}]": text for index, text in entry.msgstr_plural.items()}
        if entry.msgctxt:
            texts["msgctxt"] = entry.msgctxt
        yield Message(fields={keyword: Field(text, 0, 0) for keyword, text in texts.items()}, line=number)


def _check_complete(content: bytes) -> None:
    """polib takes a string that the end of the file cuts short for a whole one."""
    order = "<" if content.startswith(b"\xde") else ">"
    count, _, table = struct.unpack_from(f"{order}3I", content, 8)
    spans = struct.iter_unpack(f"{order}2I", content[table : table + 8 * count])
    if any(length + offset > len(content) for length, offset in spans):
        raise ValueError
