"""The glossary as TSV, an Excel workbook, TMX or TBX."""

import re
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import IO, Any

from phraseloom import __version__
from phraseloom.errors import UserError
from phraseloom.files import PathLike, write_bytes
from phraseloom.formats.tables.cells import tsv_line
from phraseloom.glossary.locate import locate
from phraseloom.glossary.selection import TermPair, select
from phraseloom.glossary.settings import GlossarySettings
from phraseloom.progress import log

Rows = list[list[Any]]  # a header that starts with the two languages, then the entries

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _cell(value: object) -> object:
    if isinstance(value, float):
        return round(value, 3)
    return _NOT_IN_XML.sub(" ", value) if isinstance(value, str) else value


def _rows(entries: Sequence[TermPair], languages: Sequence[str]) -> Rows:
    """The table to write, without the columns that no entry fills."""
    names = [field.name for field in fields(TermPair) if field.name != "lexical"][2:]
    names = [name for name in names if any(getattr(entry, name) is not None for entry in entries)]
    body = [[_cell(getattr(entry, name)) for name in ("source", "target", *names)] for entry in entries]
    return [[*languages, *names], *body]


def _write_tsv(rows: Rows, stream: IO[bytes]) -> None:
    stream.writelines(tsv_line(["" if cell is None else cell for cell in row]).encode() for row in rows)


def _write_xlsx(rows: Rows, stream: IO[bytes]) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Font

    book = Workbook()
    sheet = book.active
    sheet.title, sheet.freeze_panes = "Glossary", "A2"
    for row in rows:
        sheet.append(row)
    for heading, *cells in sheet.columns:
        texts = [cell for cell in cells if isinstance(cell.value, str)]
        for cell in texts:
            cell.data_type, cell.number_format = "s", "@"
        heading.font = Font(bold=True)
        sheet.column_dimensions[heading.column_letter].width = 40 if texts else len(heading.value) + 5
    sheet.auto_filter.ref = sheet.dimensions
    book.save(stream)


def _language_tags(header: list[str]) -> list[str]:
    if header[:2] == ["source", "target"]:
        log.warning("The table does not say what its languages are. Give --source and --target.")
        return ["x-source", "x-target"]
    return [code.replace("_", "-") for code in header[:2]]


def _facts(header: list[str], row: list[Any]) -> list[tuple[str, Any]]:
    return [(name, value) for name, value in zip(header[2:], row[2:], strict=True) if value is not None]


def _write_xml(root: Any, stream: IO[bytes]) -> None:
    root.getroottree().write(stream, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _write_tmx(rows: Rows, stream: IO[bytes]) -> None:
    from lxml.builder import E

    header, *body = rows
    languages, units = _language_tags(header), E.body()
    for row in body:
        facts = (E.prop(str(value), type=f"x-{name}") for name, value in _facts(header, row))
        variants = (E.tuv({_XML_LANG: code}, E.seg(text)) for code, text in zip(languages, row, strict=False))
        units.append(E.tu(*facts, *variants))
    about = {"segtype": "phrase", "adminlang": "en", "srclang": languages[0], "datatype": "plaintext"}
    about |= {"creationtool": "phraseloom", "creationtoolversion": __version__, "o-tmf": "phraseloom"}
    _write_xml(E.tmx(E.header(about), units, version="1.4"), stream)


def _write_tbx(rows: Rows, stream: IO[bytes]) -> None:
    """TBX-Basic of 2008, which more tools import than its successor."""
    from lxml.builder import E

    header, *body = rows
    languages, concepts = _language_tags(header), E.body()
    for number, row in enumerate(body, 1):
        facts = (f"{name}: {value}" for name, value in _facts(header, row))
        terms = (
            E.langSet({_XML_LANG: code}, E.tig(E.term(text)))
            for code, text in zip(languages, row, strict=False)
        )
        concepts.append(E.termEntry(E.note("; ".join(facts)), *terms, id=f"c{number}"))
    about = E.martifHeader(E.fileDesc(E.sourceDesc(E.p(f"phraseloom {__version__}"))))
    _write_xml(E.martif({"type": "TBX-Basic", _XML_LANG: languages[0]}, about, E.text(concepts)), stream)


_WRITERS = {".tsv": _write_tsv, ".xlsx": _write_xlsx, ".tmx": _write_tmx, ".tbx": _write_tbx}


def _check_format(output: PathLike) -> None:
    if Path(output).suffix.lower() not in _WRITERS:
        raise UserError(
            f"the name must end in one of {', '.join(_WRITERS)}, which chooses the format.", output
        )


def write_glossary(entries: Sequence[TermPair], languages: Sequence[str], output: PathLike) -> None:
    """Write `entries` in the format that the name of `output` gives."""
    _check_format(output)
    with write_bytes(output) as stream:
        _WRITERS[Path(output).suffix.lower()](_rows(entries, languages), stream)


def export_glossary(
    table: PathLike,
    *outputs: PathLike,
    corpus: PathLike | None = None,
    settings: GlossarySettings | None = None,
    source: str | None = None,
    target: str | None = None,
) -> list[TermPair]:
    """Choose the glossary of a table, results folder or system's folder, and write it to each output.

    `source` and `target` name the languages of a table that comes without its pipeline.
    """
    for output in outputs:
        _check_format(output)
    files = locate(table, corpus)
    entries = select(files, settings or GlossarySettings())
    languages = source or files.pipeline.source, target or files.pipeline.target
    for output in outputs:
        write_glossary(entries, ("source", "target") if "und" in languages else languages, output)
    if entries:
        log.info("The glossary has %s entries.", f"{len(entries):,}")
    else:
        log.warning("The glossary is empty. Add text, or lower glossary.min_count and glossary.significance.")
    return entries
