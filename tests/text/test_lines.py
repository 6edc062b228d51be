import bz2
import gzip
import io
import lzma

import pytest

from phraseloom.errors import UserError
from phraseloom.text import lines
from phraseloom.text.lines import arriving_lines, read_lines

LINES = ["L’été à Noël", "", "Un cœur, 5 €"]
TEXT = "\n".join(LINES) + "\n"


@pytest.fixture
def read(tmp_path):
    def read(content, encoding=None):
        (tmp_path / "text").write_bytes(content)
        return list(read_lines(tmp_path / "text", encoding))

    return read


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("text", [TEXT, TEXT.replace("\n", "\r\n"), TEXT[:-1]], ids=["lf", "crlf", "unended"])
def test_encodings_and_line_ends(read, caplog, encoding, text):
    assert read(text.encode(encoding)) == LINES
    assert [line for batch in arriving_lines(io.BytesIO(text.encode(encoding))) for line in batch] == LINES
    assert ("read.encoding" in caplog.text) == (encoding in ("cp1252", "utf-16-le", "utf-16-be"))


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_compression_is_known_by_content_and_truncation_is_named(read, module):
    packed = module.compress(TEXT.encode())
    assert read(packed) == LINES
    with pytest.raises(UserError, match="truncated"):
        read(packed[:-12])


def test_only_lf_ends_a_line(read):
    line = "a\u2028b\x85c\x0cd\re\x0bf"
    assert read(f"{line}\nnext\n".encode()) == [line, "next"]


def test_characters_and_crlf_may_straddle_blocks(read, monkeypatch):
    monkeypatch.setattr(lines, "_CHUNK", 7)
    assert read((TEXT * 9).replace("\n", "\r\n").encode()) == LINES * 9


def test_a_first_accent_that_comes_late_needs_the_setting(read):
    content = b"plain\n" * 100_000 + "été".encode("cp1252")
    with pytest.raises(UserError, match=r"line 100001: this is not valid utf-8.* read\.encoding"):
        read(content)
    assert read(content, "cp1252")[-1] == "été"


def test_a_byte_order_mark_overrules_the_setting(read):
    assert read(TEXT.encode("utf-8-sig"), "cp1252") == LINES


def test_central_european_text_is_not_taken_for_western(read):
    polish = "Zapisz zmiany przed zamknięciem tego okna, w przeciwnym razie zostaną usunięte na stałe."
    assert read(f"{polish}\n".encode("cp1250")) == [polish]


def test_other_scripts_are_guessed_and_the_setting_decides(read):
    russian = "Сохраните изменения перед тем, как закрыть это окно, иначе они будут потеряны."
    assert read(f"{russian}\n".encode("cp1251") * 5)[0] == russian
    assert read("żółć".encode("cp1250"), "cp1250") == ["żółć"]
    with pytest.raises(UserError, match="unknown encoding"):
        read(b"a", "klingon")


def test_damaged_utf8_names_its_line(read):
    with pytest.raises(UserError, match="line 4: this is not valid utf-8"):
        read(TEXT.encode() + b"caf\xe9\n")


def test_limits(read, monkeypatch):
    with pytest.raises(UserError, match="line 2: longer than the limit"):
        read(b"short\n" + b"x" * (lines.MAX_LINE + 1))
    monkeypatch.setattr(lines, "FREE_EXPANSION", 1000)
    with pytest.raises(UserError, match="expands to more than"):
        read(gzip.compress(b"\n" * 1_000_000))


def test_missing_file(tmp_path):
    with pytest.raises(UserError, match="no such file"):
        list(read_lines(tmp_path / "absent"))


def test_a_pipe_is_answered_before_more_is_read():
    class Pipe:
        def read1(self, size):
            return waiting.pop(0)

    waiting = [b"one\ntw", b"o \xc3", b"\xa9\n", b"never asked for"]
    batches = arriving_lines(Pipe())
    assert (next(batches), len(waiting)) == (["one"], 3)
    assert (next(batches), len(waiting)) == (["two é"], 1)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("café", "cp1252"),
        ('<html><meta charset="windows-1250">żółć', "cp1250"),
        ('<?xml version="1.0" encoding="UTF-16"?>été', "utf-8"),
        ("a\0b", "utf-8"),
        ('<?xml version="1.0" encoding="ISO-8859-2"?>żółć', "iso8859-2"),
        ('<?xml version="1.0" encoding="ISO-8859-1"?>l’été', "cp1252"),
        ('<?xml version="1.0" encoding="windows-1252"?>l’été', "utf-8"),
        ('"Content-Type: text/plain; charset=KOI8-R\\n" да', "koi8-r"),
        ("save\tファイルを保存", "cp932"),
    ],
)
def test_short_and_declared_texts(read, text, encoding):
    assert read(text.encode(encoding)) == [text]
