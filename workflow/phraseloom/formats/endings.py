"""Which format a file's extension stands for."""

import re
from pathlib import Path

# The module for each extension of a file that holds both languages.
FORMATS = {
    ".csv": "delimited",
    ".tsv": "delimited",
    ".tab": "delimited",
    ".xlsx": "workbook",
    ".xlsm": "workbook",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".tmx": "tmx",
    ".xlf": "xliff",
    ".xliff": "xliff",
    ".sdlxliff": "xliff",
    ".mqxliff": "xliff",
    ".mxliff": "xliff",
    ".po": "catalog",
    ".mo": "catalog",
    ".tbx": "tbx",
    ".zip": "archive",
    ".tar": "archive",
    ".tgz": "archive",
}
# The same for files that hold one language under keys.
KEYED = {".json": "keyed_json", ".arb": "keyed_json", ".properties": "properties", ".xml": "android"}
# And for running text, which is translated but not learnt from.
PROSE = {
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "webpage"),
    ".txt": "prose",
}
_COMPRESSION = re.compile(r"\.(gz|bz2|xz)$", re.IGNORECASE)


def plain_name(path: Path) -> str:
    return _COMPRESSION.sub("", path.name)


def extension(path: Path) -> str:
    """The extension in lower case, behind any of compression."""
    return Path(plain_name(path)).suffix.lower()
