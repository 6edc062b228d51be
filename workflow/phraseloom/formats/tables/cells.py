"""Lines of TSV and JSON that other programs read as they are meant."""

import json
import re
from collections.abc import Sequence

_FORMULA = re.compile(r"'*\s*[=+\-@]")
_BREAKS = re.compile(r"[\0\t-\r\x1c-\x1e\x85\u2028\u2029]")
# JSON allows these raw, but some tools would end the line there.
_LINE_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def guard(text: str) -> str:
    """`text` behind an apostrophe, if a spreadsheet would take it for a formula."""
    return "'" + text if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    """The text that `guard` was given."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def is_quotation(text: str) -> bool:
    """Whether the first apostrophe has a partner, as in `'-' is no digit`, and so is no guard."""
    return len(re.findall(r"(?<!\w)'|'(?!\w)", text)) % 2 == 0


def tsv_line(cells: Sequence[object], guarded: bool = True) -> str:
    """One line of TSV. A cell with a double quote is quoted, as spreadsheets expect."""
    texts = [_BREAKS.sub(" ", str(cell)).strip(" ") for cell in cells]
    if guarded:
        texts = [
            guard(text) if isinstance(cell, str) else text for cell, text in zip(cells, texts, strict=True)
        ]
    return "\t".join('"' + text.replace('"', '""') + '"' if '"' in text else text for text in texts) + "\n"


def json_line(record: dict[str, object]) -> str:
    line = json.dumps(record, ensure_ascii=False)
    return (line if line.isprintable() else line.translate(_LINE_SEPARATORS)) + "\n"
