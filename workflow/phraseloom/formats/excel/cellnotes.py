"""Our notes in the comments of a worksheet's cells, beside what people wrote there.

Excel has two kinds of comment. A plain one shows only if a VML drawing has a box for it. A thread of replies
has a plain comment as its copy for other programs, so a note in a thread is written to both.
"""

import re
import uuid
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import count

from openpyxl.utils import coordinate_to_tuple
from openpyxl.xml.constants import SHEET_MAIN_NS

from phraseloom.formats.document import NOTE
from phraseloom.formats.excel.ooxml import DECLARATION, RELATIONSHIPS, Package, Part, PartType, spelt
from phraseloom.formats.excel.worksheet import reference
from phraseloom.formats.xml.tree import Element

Cell = tuple[int, int]  # row and column, from 1

_AUTHOR = "phraseloom"
_NOTE_LINE = re.compile(rf"\A{NOTE.pattern}\r?\n?|(?:\r?\n)?{NOTE.pattern}")
_VML = (
    'xmlns:v="urn:schemas-microsoft-com:vml" xmlns:o="urn:schemas-microsoft-com:office:office" '
    'xmlns:x="urn:schemas-microsoft-com:office:excel"'
)
_COMMENTS = PartType(
    f"{RELATIONSHIPS}/comments",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.comments+xml",
    "xl/comments{}.xml",
    f'{DECLARATION}<comments xmlns="{SHEET_MAIN_NS}"><authors/><commentList/></comments>',
)
_DRAWING = PartType(
    f"{RELATIONSHIPS}/vmlDrawing",
    "application/vnd.openxmlformats-officedocument.vmlDrawing",
    "xl/drawings/vmlDrawing{}.vml",
    f'<xml {_VML}><o:shapelayout v:ext="edit"><o:idmap v:ext="edit" data="1"/></o:shapelayout></xml>',
)
_PERSONS = PartType(
    "http://schemas.microsoft.com/office/2017/10/relationships/person",
    "application/vnd.ms-excel.person+xml",
    "xl/persons/person{}.xml",
    f'{DECLARATION}<personList xmlns="http://schemas.microsoft.com/office/spreadsheetml/2018/threadedcomments"/>',
)
_BOX_TYPE = (
    '<v:shapetype{namespaces} id="_x0000_t202" coordsize="21600,21600" o:spt="202" '
    'path="m,l,21600r21600,l21600,xe"><v:stroke joinstyle="miter"/>'
    '<v:path gradientshapeok="t" o:connecttype="rect"/></v:shapetype>'
)
_BOX = (
    '<v:shape{namespaces} id="_x0000_s{number}" type="#_x0000_t202" fillcolor="#ffffe1" o:insetmode="auto" '
    'style="position:absolute;width:144pt;height:60pt;visibility:hidden"><v:fill color2="#ffffe1"/>'
    '<v:shadow on="t" color="black" obscured="t"/><v:path o:connecttype="none"/>'
    '<v:textbox style="mso-direction-alt:auto"><div style="text-align:left"></div></v:textbox>'
    '<x:ClientData ObjectType="Note"><x:MoveWithCells/><x:SizeWithCells/><x:AutoFill>False</x:AutoFill>'
    "<x:Row>{row}</x:Row><x:Column>{column}</x:Column></x:ClientData></v:shape>"
)
# Excel's VML is not always well-formed XML.
_SHAPE = re.compile(r"<((?:\w+:)?shape)\s[^>]*(?<!/)>.*?</\1>", re.DOTALL)
_BOX_CELL = re.compile(r"""ObjectType=["']Note.*?\bRow>\s*(\d+).*?\bColumn>\s*(\d+)""", re.DOTALL)
# What follows the reference to the VML drawing in a worksheet.
_AFTER_DRAWING = (
    *("legacyDrawingHF", "drawingHF", "picture", "oleObjects", "controls", "AlternateContent"),
    *("webPublishItems", "tableParts", "extLst"),
)


def _runs(comment: Element) -> list[Element]:
    """The elements that hold a comment's text."""
    if comment.tag == "threadedComment":
        return list(comment.findall("text"))
    return [*comment.findall("text/t"), *comment.findall("text/r/t")]


def _text(comment: Element) -> str:
    return "".join(run.text or "" for run in _runs(comment))


def _is_only_note(comment: Element) -> bool:
    return bool(NOTE.fullmatch(_text(comment).strip()))


def _rewrite(part: Part, comment: Element, note: str) -> None:
    """Put `note` in the place of our earlier one, or else on a new last line. The rest keeps its format."""
    text = _text(comment)
    characters = list(text)
    spans = [found.span() for found in (NOTE if note else _NOTE_LINE).finditer(text)]
    for start, end in spans:
        characters[start:end] = [note, *[""] * (end - start - 1)]
    if note and not spans:
        characters[-1] += f"\n{note}"
    position = 0
    for run in _runs(comment):
        old = run.text or ""
        if (new := "".join(characters[position : position + len(old)])) != old:
            part.edits.append(
                part.with_content(run, spelt(new), {"xml:space": "preserve" * (run.tag == "t")})
            )
        position += len(old)


def _guid(name: str) -> str:
    return f"{{{uuid.uuid5(uuid.NAMESPACE_OID, name)}}}".upper()


class Notes:
    def __init__(self, package: Package, sheet: str) -> None:
        self._package, self._sheet = package, sheet
        self._plain = package.first(sheet, _COMMENTS.relationship)
        self._threaded = package.first(sheet, "threadedComment")
        self._comments = self._by_cell(self._plain, "comment")
        self._threads = self._by_cell(self._threaded, "threadedComment")

    def _by_cell(self, name: str | None, tag: str) -> dict[Cell, list[Element]]:
        found = defaultdict(list)
        for node in self._package.part(name).root.iter(tag) if name else ():
            found[coordinate_to_tuple(node.get("ref", "A1").partition(":")[0])].append(node)
        return dict(found)

    def marked(self) -> set[Cell]:
        """The cells that bear our note."""
        every = (*self._comments.items(), *self._threads.items())
        return {cell for cell, comments in every if any(NOTE.search(_text(one)) for one in comments)}

    def write(self, notes: Mapping[Cell, str]) -> None:
        """Give each cell its note. An empty one removes ours, and with it a comment that says no more."""
        ended = self._write_threads(notes)
        new, removed = {cell: note for cell, note in notes.items() if note}, set()
        for cell, note in notes.items():
            if self._plain and cell in self._comments:
                part, comment = self._package.part(self._plain), self._comments[cell][0]
                if cell in ended or (note and not _text(comment)) or (not note and _is_only_note(comment)):
                    part.replace(comment, "")
                    removed.add(cell)
                else:
                    _rewrite(part, comment, note)
                    new.pop(cell, None)
        if new:
            self._add_comments(new)
        if new or removed:
            self._write_boxes(new, removed)

    def _write_threads(self, notes: Mapping[Cell, str]) -> set[Cell]:
        """A new note is a reply. Gives the cells whose thread was only our note, and is gone."""
        ended: set[Cell] = set()
        if not self._threaded:
            return ended
        part = self._package.part(self._threaded)
        for cell in filter(self._threads.get, notes):
            thread, note = self._threads[cell], notes[cell]
            ours = [comment for comment in thread if NOTE.search(_text(comment))]
            if not note and all(map(_is_only_note, thread)):
                ended.add(cell)
            for comment in ours:
                if cell in ended or (not note and _is_only_note(comment) and comment is not thread[0]):
                    part.replace(comment, "")
                else:
                    _rewrite(part, comment, note)
            if note and not ours:
                parent, key = thread[0].get("id"), _guid(thread[-1].get("id"))
                attributes = (
                    f' ref="{reference(*cell)}" personId="{self._person()}" id="{key}" parentId="{parent}"'
                )
                reply = part.element("threadedComment", part.element("text", spelt(note)), attributes)
                part.edits.append(part.after(thread[-1], reply))
        return ended

    def _person(self) -> str:
        """Our id among the workbook's authors of threads."""
        package, key = self._package, _guid(_AUTHOR)
        part = package.part(package.ensure(package.main, _PERSONS))
        if key not in part.text and not part.appended:
            attributes = f' displayName="{_AUTHOR}" id="{key}" userId="{_AUTHOR}" providerId="None"'
            part.appended[part.root].append(part.element("person", None, attributes))
        return key

    def _add_comments(self, notes: Mapping[Cell, str]) -> None:
        part = self._package.part(self._package.ensure(self._sheet, _COMMENTS))
        authors, comments = part.root.find("authors"), part.root.find("commentList")
        names = [author.text for author in authors]
        if _AUTHOR not in names:
            part.appended[authors].append(part.element("author", _AUTHOR))
        author = [*names, _AUTHOR].index(_AUTHOR)
        for cell, note in sorted(notes.items()):
            text = part.element("text", part.element("t", spelt(note)))
            attributes = f' ref="{reference(*cell)}" authorId="{author}"'
            part.appended[comments].append(part.element("comment", text, attributes))

    def _drawing(self) -> str:
        """The VML part for the sheet's boxes. A picture in the page's header has another."""
        package, sheet = self._package, self._package.part(self._sheet)
        drawings, old = package.related(self._sheet, _DRAWING.relationship), sheet.root.find("legacyDrawing")
        for attribute, key in () if old is None else old.items():
            if attribute.endswith(":id") and key in drawings:
                return drawings[key]
        key, name = package.add(self._sheet, _DRAWING)
        link = sheet.element("legacyDrawing", None, f' xmlns:r="{RELATIONSHIPS}" r:id="{key}"')
        if old is None:
            last = [node for node in sheet.root if node.tag not in _AFTER_DRAWING][-1]
            sheet.edits.append(sheet.after(last, link))
        else:
            sheet.replace(old, link)
        return name

    def _write_boxes(self, new: Collection[Cell], removed: Collection[Cell]) -> None:
        def kept(shape: re.Match[str]) -> str:
            found = _BOX_CELL.search(shape[0])
            cell = (int(found[1]) + 1, int(found[2]) + 1) if found else None
            return "" if cell in removed or cell in new else shape[0]

        name = self._drawing()
        text = _SHAPE.sub(kept, self._package.read(name).decode("latin-1"))
        text = re.sub(r"(<xml\b[^<>]*)/>", r"\1></xml>", text, count=1)
        end, root = text.rindex("</"), text[text.index("<xml") :].partition(">")[0]
        namespaces = "".join(f" {one}" for one in _VML.split() if one not in root)
        shapes = [_BOX_TYPE.format(namespaces=namespaces)] if new and '"_x0000_t202"' not in text else []
        numbers = count(max(map(int, re.findall(r"_x0000_s(\d+)", text)), default=1024) + 1)
        shapes += (
            _BOX.format(namespaces=namespaces, number=next(numbers), row=row - 1, column=column - 1)
            for row, column in sorted(new)
        )
        self._package.written[name] = "".join([text[:end], *shapes, text[end:]]).encode("latin-1")
