"""Finding a typed phrase among a table's tokenised ones, whatever its case, spacing and apostrophes."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import regex

from phraseloom.text.marks import JOIN, escape
from phraseloom.text.scripts import LETTER

_GAP = "[ ￭␣⍽⌴]"
_SPELLINGS = {
    **dict.fromkeys("'’", "['’]|&apos;"),
    **dict.fromkeys("iIİı", "[iİı]"),
    "-": "-|@-@",
    '"': '"|&quot;',
    "&": "&|&amp;",
    "<": "<|&lt;",
    ">": ">|&gt;",
    "[": r"\[|&#91;",
    "]": r"\]|&#93;",
    "|": r"\||&#124;",
}
_is_letter = regex.compile(LETTER, regex.V1).match


def _spelling(character: str) -> str:
    literal = re.escape(character)
    return (
        f"(?:{_SPELLINGS.get(character, literal)}|{escape(character) if character in '￭￮␣⍽⌴' else literal})"
    )


def pattern(phrase: str) -> str:
    """An RE2 pattern for `phrase` in any tokenisation. Only between two letters does a space matter."""
    parts = []
    for found, following in pairwise([*re.finditer(r"(\S)(\s*)", phrase), None]):
        assert found is not None
        parts.append(_spelling(found[1]))
        if following and _is_letter(found[1]) and _is_letter(following[1]):
            parts.append(f"{_GAP}+" if found[2] else "")
        else:
            parts.append(f"{_GAP}*")
    return f"^{_GAP}*{''.join(parts)}$"


def _openings(phrase: str) -> set[str]:
    """What a source that matches `phrase` can start with; the empty string if that is hard to say."""
    if not phrase[0].isalnum():
        return {""}
    first = phrase[0]
    return {JOIN, "␣", "⍽", "⌴", *("iIİı" if first in "iIİı" else (first, first.lower(), first.upper()))}


def _groups(table: pq.ParquetFile, column: str, phrase: str) -> Iterator[int]:
    """The row groups whose statistics do not rule `phrase` out."""
    position, openings = table.schema_arrow.get_field_index(column), _openings(phrase)
    for group in range(table.num_row_groups):
        limits = table.metadata.row_group(group).column(position).statistics
        if not (limits and limits.has_min_max) or any(
            limits.min[: len(opening)] <= opening <= limits.max for opening in openings
        ):
            yield group


def matching_rows(table: pq.ParquetFile, column: str, phrase: str, columns: Sequence[str]) -> list[dict]:
    """The rows whose `column` is `phrase`."""
    rows: list[dict] = []
    for group in _groups(table, column, phrase):
        texts = table.read_row_group(group, [column]).column(0).cast(pa.large_string())
        found = pc.match_substring_regex(texts, pattern(phrase), ignore_case=True)
        if pc.any(found).as_py():
            rows += table.read_row_group(group, columns).filter(found).to_pylist()
    return rows
