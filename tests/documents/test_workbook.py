"""A workbook is filled inside its package. XlsxWriter makes the inputs, and openpyxl reads the results."""

import io
import posixpath
import random
import re
import zipfile
from xml.etree import ElementTree

import openpyxl
import pytest
import xlsxwriter
from PIL import Image

from phraseloom import UserError
from phraseloom.formats.base import Request
from phraseloom.formats.document import FUZZY, LOCKED, Draft
from phraseloom.formats.excel import workbook

NOTE = "phraseloom: origin=table match=0"
SHEET, LINKS = "xl/worksheets/sheet1.xml", "xl/worksheets/_rels/sheet1.xml.rels"
THREADS = "http://schemas.microsoft.com/office/spreadsheetml/2018/threadedcomments"
ROWS = [("en", "de"), ("cat",), ("dog", "Hund"), ("bird",)]


def made(rows=ROWS, more=None, **options):
    book = xlsxwriter.Workbook(stream := io.BytesIO(), {"strings_to_urls": False, **options})
    sheet = book.add_worksheet()
    for at, row in enumerate(rows):
        sheet.write_row(at, 0, row)
    if more:
        more(book, sheet)
    book.close()
    return stream.getvalue()


def picture():
    Image.new("RGB", (4, 4), "red").save(stream := io.BytesIO(), "png")
    return {"image_data": stream}


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        assert len(set(archive.namelist())) == len(archive.namelist())
        return {name: archive.read(name) for name in archive.namelist()}


def changed(data, changes):
    """`data` with some parts replaced: by a text, or by what a function makes of theirs."""
    every = parts(data)
    for name, new in changes.items():
        every[name] = (new(every[name].decode()) if callable(new) else new).encode()
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in every.items():
            archive.writestr(name, content)
    return stream.getvalue()


def with_link(kind, target):
    return lambda text: text.replace("</Rel", f'<Relationship Id="x" Type="{kind}" Target="{target}"/></Rel')


def opened(data, **options):
    """The first sheet, of a package whose parts are well formed and whose relationships lead to parts."""
    every = parts(data)
    for name, content in every.items():
        if name.endswith((".xml", ".rels")):
            root = ElementTree.fromstring(content)
        if name.endswith(".rels"):
            assert len({link.get("Id") for link in root}) == len(root)
            for link in (link for link in root if not link.get("TargetMode")):
                target = posixpath.join("/", posixpath.dirname(name), "..", link.get("Target"))
                assert posixpath.normpath(target)[1:] in every
    return openpyxl.load_workbook(io.BytesIO(data), **options).worksheets[0]


def comments(data):
    return {cell.coordinate: cell.comment.text for row in opened(data) for cell in row if cell.comment}


def boxes(data):
    drawings = b"".join(content for name, content in parts(data).items() if name.endswith(".vml")).decode()
    cells = re.findall(r"Row>(\d+)<.*?Column>(\d+)<", drawings, re.DOTALL)
    return sorted(f"{chr(65 + int(column))}{int(row) + 1}" for row, column in cells)


@pytest.fixture
def load(tmp_path):
    def load(data):
        (tmp_path / "x.xlsx").write_bytes(data)
        return workbook.load(tmp_path / "x.xlsx", Request("en", "de"))

    return load


@pytest.fixture
def learnt(tmp_path):
    def learnt(data, source="en", target="de"):
        (tmp_path / "y.xlsx").write_bytes(data)
        units = workbook.read(tmp_path / "y.xlsx", Request(source, target))
        return {unit.source: unit.targets[0] for unit in units if unit.source and unit.targets[0]}

    return learnt


@pytest.fixture
def fill(load):
    def fill(data, accept=(), match=0, **texts):
        document = load(data)
        for entry in document.entries:
            if (source := entry.segments[0].text) in texts:
                document.fill(entry, Draft({0: texts[source]}, match=match))
            elif source in accept:
                document.accepted.add(entry)
        assert document.content() == document.content()
        return document.content()

    return fill


def test_all_that_is_not_filled_stays(fill, learnt):
    def more(book, sheet):
        sheet.write("A5", "Publish")
        sheet.write_formula("B5", '="Publi"&"zieren"', None, "Publizieren")
        sheet.embed_image("D2", "a.png", picture())
        sheet.insert_image("H2", "b.png", picture())
        sheet.add_sparkline("D3", {"range": "E3:G3"})
        sheet.insert_textbox("H8", "Mind the length")
        sheet.add_table("A1:B5", {"columns": [{"header": "en"}, {"header": "de"}]})
        sheet.set_header("&L&G", {"image_left": "c.png", "image_data_left": picture()["image_data"]})
        book.add_worksheet().write_comment("A1", "Another sheet's")

    data = made(more=more)
    out = fill(data, cat="Katze")
    old, new = parts(data), parts(out)
    assert {name for name in old if old[name] != new[name]} == {SHEET, LINKS, "[Content_Types].xml"}
    assert re.sub(rb'<c r="B2".*?</c>|<legacyDrawing [^>]*>', b"", new[SHEET]) == old[SHEET]
    assert re.search(rb"<drawing [^>]*><legacyDrawing [^>]*><legacyDrawingHF ", new[SHEET])
    assert (opened(out)["B2"].value, comments(out)) == ("Katze", {"B2": NOTE})
    assert learnt(out) == {"dog": "Hund", "Publish": "Publizieren"}


@pytest.mark.parametrize("rows", [ROWS, [("en",), ("cat",)]])
def test_with_no_drafts_the_bytes_are_the_same(fill, rows):
    data = made(rows)
    assert fill(data) == fill(data, accept=["cat"]) == fill(data, cat="") == data


def test_a_formula_is_learnt_only_by_its_result(learnt):
    data = made([("en", "de"), ("a", '="x"&"y"'), ('="b"', "B"), ("c", "=A4"), ("d", "D")])
    assert learnt(data) == {"d": "D"}
    assert learnt(changed(data, {SHEET: lambda text: text.replace("<v>0</v></c></row>", "</c></row>")})) == {
        "d": "D"
    }
    assert learnt(made(more=lambda _, sheet: sheet.write_formula("B2", "=NA()", None, "#N/A"))) == {
        "dog": "Hund"
    }


def test_cells_that_are_not_for_text_are_locked(load):
    def more(book, sheet):
        sheet.embed_image("B3", "a.png", picture())
        sheet.merge_range("A4:B4", "merged", None)
        sheet.write_array_formula("B5:B6", "{=A5:A6}")
        sheet.embed_image("A8", "a.png", picture())
        sheet.write("C8", "beside a picture")
        sheet.add_table("A9:B11", {"total_row": True, "columns": [{"total_string": "Total"}, {}]})
        sheet.write("A10", "free")
        sheet.merge_range("E1:F1", "wide", None)

    data = made([("en", "de"), ("formula", "=A2"), ("picture",), (), ("array",), ("spill",), (7,)], more)
    document = load(changed(data, {SHEET: lambda text: text.replace("E1:F1", "E1:XFD1048576")}))
    assert [entry.line for entry in document.entries if entry.status != LOCKED] == [10]
    for entry in document.entries:
        document.fill(entry, Draft({0: "new"}))
    assert [
        cell.row
        for cell in opened(changed(document.content(), {SHEET: unmerged}))["B"]
        if cell.value == "new"
    ] == [10]


def unmerged(text):
    return re.sub("<mergeCells.*</mergeCells>", "", text)


@pytest.mark.parametrize("text", ["=1+1", "+1", "007", " a\n b ", "<&>]]>", "a\r\nb", "_x0041_", "猫🐈"])
def test_a_draft_is_text(fill, load, text):
    out = fill(made(), cat=text)
    cell = opened(out)["B2"]
    assert (cell.data_type, cell.value.replace("_x005F_", "_")) == ("s", text)
    assert load(out).entries[0].translations == [text]


def test_a_note_comes_is_replaced_and_goes(fill, load, learnt):
    drafted = fill(made(), cat="Katze", bird="Vogel")
    assert [entry.status for entry in load(drafted).entries] == [FUZZY, "", FUZZY]
    again = fill(drafted, cat="Kater", match=5)
    assert (comments(again), boxes(again)) == ({"B2": NOTE[:-1] + "5", "B4": NOTE}, ["B2", "B4"])
    done = fill(again, accept=["cat"], bird="")
    assert (comments(done), boxes(done), opened(done)["B4"].value) == ({}, [], None)
    assert learnt(done) == {"cat": "Kater", "dog": "Hund"}
    assert boxes(fill(done, bird="Vogel")) == ["B4"]


def test_what_a_person_wrote_around_the_note_stays(fill):
    data = made(more=lambda _, sheet: sheet.write_comment("B2", "TEXT"))
    runs = (
        "Ann: short</t></r><r><rPr><b/></rPr><t>\nphraseloom:</t></r><r><t> origin=table match=9 ok?\nBo: ja"
    )
    data = changed(data, {"xl/comments1.xml": lambda text: text.replace("TEXT", runs)})
    assert comments(fill(data, cat="Katze")) == {"B2": f"Ann: short\n{NOTE} ok?\nBo: ja"}
    assert comments(fill(data, accept=["cat"])) == {"B2": "Ann: short ok?\nBo: ja"}


def test_only_a_note_on_a_cell_of_the_pair_marks_it(load, learnt):
    def more(book, sheet):
        sheet.write_comment("C2", NOTE)
        sheet.write_comment("B3", "phraseloom: is it any good?")

    data = made([("en", "de", "fr"), ("cat", "Katze", "chat"), ("dog", "Hund", "chien")], more)
    assert [entry.status for entry in load(data).entries] == ["", ""]
    assert learnt(data) == {"cat": "Katze", "dog": "Hund"}
    assert learnt(data, "en", "fr") == {"dog": "chien"}
    assert learnt(data, "fr", "en") == {"chien": "dog"}


def threaded(text):
    data = made(more=lambda _, sheet: sheet.write_comment("B2", f"[Thread] {text}", {"author": "tc={1}"}))
    kind = "http://schemas.microsoft.com/office/2017/10/relationships/"
    comment = f'<threadedComment ref="B2" personId="{{A}}" id="{{1}}"><text>{text}</text></threadedComment>'
    changes = {
        "xl/threads.xml": f'<ThreadedComments xmlns="{THREADS}">{comment}</ThreadedComments>',
        "xl/people.xml": f'<personList xmlns="{THREADS}"><person displayName="Ann" id="{{A}}"/></personList>',
        LINKS: with_link(kind + "threadedComment", "../threads.xml"),
        "xl/_rels/workbook.xml.rels": with_link(kind + "person", "people.xml"),
    }
    return changed(data, changes)


def test_a_note_in_a_thread_is_a_reply(fill):
    data = threaded("Short, please")
    out = fill(fill(data, cat="Kater", match=5), cat="Katze")
    first, reply = ElementTree.fromstring(parts(out)["xl/threads.xml"])
    people = {
        one.get("id"): one.get("displayName") for one in ElementTree.fromstring(parts(out)["xl/people.xml"])
    }
    assert (first[0].text, reply[0].text, reply.get("parentId")) == ("Short, please", NOTE, "{1}")
    assert (people[reply.get("personId")], len(people)) == ("phraseloom", 2)
    assert comments(out) == {"B2": f"[Thread] Short, please\n{NOTE}"}
    accepted = fill(out, accept=["cat"])
    assert parts(accepted)["xl/threads.xml"] == parts(data)["xl/threads.xml"]
    assert comments(accepted) == comments(data)


def test_a_thread_that_is_only_our_note_goes_whole(fill):
    out = fill(threaded(NOTE), accept=["cat"])
    assert (len(ElementTree.fromstring(parts(out)["xl/threads.xml"])), comments(out)) == (0, {})


def test_a_drawing_that_is_not_well_formed_is_kept(fill):
    data = made(more=lambda _, sheet: sheet.insert_button("D2", {"caption": "CAPTION"}))
    name = "xl/drawings/vmlDrawing1.vml"
    data = changed(data, {name: lambda text: text.replace("CAPTION", "Über<br>all")})
    out = fill(data, cat="Katze")
    assert parts(out)[name].startswith(parts(data)[name].rpartition(b"</xml>")[0])
    assert (boxes(out), re.findall(rb'id="_x0000_s(\d+)', parts(out)[name])) == (["B2"], [b"1025", b"1026"])


def test_a_new_column_has_a_heading_and_the_style_of_its_place(fill):
    def more(book, sheet):
        sheet.set_column("B:B", 20, book.add_format({"bold": True}))
        sheet.set_row(2, None, book.add_format({"italic": True}))

    out = fill(made([("en",), ("cat",), ("dog",)], more), cat="Katze", dog="Hund")
    assert list(opened(out, read_only=True).values) == [("en", "de"), ("cat", "Katze"), ("dog", "Hund")]
    assert [(cell.font.b, cell.font.i) for cell in opened(out)["B"][1:]] == [(True, False), (False, True)]


@pytest.mark.parametrize("settings", ["", '<calcPr calcId="191029"/>'])
def test_formulas_are_calculated_again_on_opening(fill, settings):
    data = made([("en", "de", "Length"), ("cat", None, "=LEN(B2)")])
    data = changed(data, {"xl/workbook.xml": lambda text: re.sub("<calcPr[^>]*>", settings, text)})
    assert re.search(
        rb'</sheets><calcPr[^>]* fullCalcOnLoad="1"/>', parts(fill(data, cat="Katze"))["xl/workbook.xml"]
    )


def test_refusals(fill):
    signature = "http://schemas.openxmlformats.org/package/2006/relationships/digital-signature/origin"
    with pytest.raises(UserError, match="digital signature"):
        fill(changed(made(), {"origin.sigs": "", "_rels/.rels": with_link(signature, "origin.sigs")}))
    with pytest.raises(UserError, match="cell B1 is merged"):
        fill(made([(), ("cat",)], lambda _, sheet: sheet.merge_range("A1:B1", "en", None)))
    with pytest.raises(UserError, match="line 2: the translation has over 32,767"):
        fill(made(), cat="x" * 40_000)
    with pytest.raises(UserError, match="is damaged"):
        fill(made()[:-100])


def prefixed(text):
    text = re.sub(r"<(/?)(\w+)(?=[\s/>])", r"<\1m:\2", text)
    return text.replace(' xmlns="', ' xmlns:m="', 1)


RESPELLINGS = [
    lambda text: re.sub(r'<c r="A\d+"', "<c", text),
    lambda text: re.sub(r"(</c>|</row>)", "\\1\r\n  ", text),
    lambda text: text.replace('"', "'"),
]


@pytest.mark.parametrize("seed", range(30))
def test_random_workbooks_follow_a_plain_model(load, learnt, seed):
    rng = random.Random(seed)
    source, target = rng.sample(range(4), 2)
    cells, remarks, drafted = {(0, source): "en", (0, target): "de"}, {}, set()
    for row in rng.sample(range(1, 12), 6):
        cells |= {(row, at): f"ö{row}{at}" for at in range(5) if at == source or rng.random() < 0.4}
        remarks |= {(row, at): f"Änne {row}" for at in range(5) if rng.random() < 0.15}

    def more(book, sheet):
        for (row, column), text in sorted(cells.items()):
            sheet.write(row, column, text)
            if (row, column) in remarks:
                sheet.write_comment(row, column, remarks[row, column])

    remarks = {cell: text for cell, text in remarks.items() if cell in cells}
    data = made([], more, constant_memory=rng.random() < 0.5)  # inline strings, or shared ones
    for respell in (prefixed, *RESPELLINGS):
        if rng.random() < 0.4:
            data = changed(
                data, {name: respell for name in parts(data) if re.search(r"(sheet|comments)1.xml$", name)}
            )
    for turn in range(3):
        document = load(data)
        for entry in document.entries:
            cell, action = (entry.line - 1, target), rng.choice(["fill", "withdraw", "accept", "leave"])
            assert (entry.translations, entry.status) == ([cells.get(cell, "")], FUZZY * (cell in drafted))
            if action == "fill":
                cells[cell] = f"=<ß{turn}>"
                document.fill(entry, Draft({0: cells[cell]}))
                drafted.add(cell)
            elif action == "withdraw" and cell in drafted:
                document.fill(entry, Draft({0: ""}))
                drafted.remove(cell)
                del cells[cell]
            elif action == "accept":
                document.accepted.add(entry)
                drafted.discard(cell)
        data = document.content()
        assert {(c.row - 1, c.column - 1): c.value for row in opened(data) for c in row if c.value} == cells
        notes = {cell: f"{remarks.get(cell, '')}\n{NOTE}".strip() for cell in drafted}
        expected = {f"{chr(65 + column)}{row + 1}": text for (row, column), text in (remarks | notes).items()}
        assert (comments(data), boxes(data)) == (expected, sorted(expected))
        finished = [row for row, at in cells if row and at == target and (row, at) not in drafted]
        assert learnt(data) == {cells[row, source]: cells[row, target] for row in finished}
