"""The syntax of gettext's PO files, with the place of everything in the text.

polib and Babel refuse or misread files that msgfmt accepts, and keep no places.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from phraseloom.errors import UserError
from phraseloom.formats.document import TextFile

WIDTH = 79
_STRING = r'"((?:[^"\\\n]++|\\\r?[\s\S])*+)"'
_TOKEN = re.compile(
    r"[\s\ufeff]*+(?:(?P<comment>#[^\n]*?(?=\r?\n|\Z))"
    r"|(?P<keyword>domain|msgctxt|msgid_plural|msgid|msgstr(?:\s*\[\s*\d{1,3}\s*\])?)"
    rf"(?P<strings>(?:\s*+{_STRING})++)|(?P<stray>\S))"
)
_ESCAPE = re.compile(r"((?:\\(?:[0-7]{1,3}|x[0-9a-fA-F]{1,2}))+)|\\(\r?\n|.)")
_LETTERS = dict(zip('abfnrtv\\"', '\a\b\f\n\r\t\v\\"', strict=True))
_ESCAPED = str.maketrans({character: "\\" + letter for letter, character in _LETTERS.items()})
_FOLLOWS = {
    "msgctxt": ("",),
    "msgid": ("", "msgctxt"),
    "msgid_plural": ("msgid",),
    "msgstr": ("msgid",),
    "msgstr[": ("msgid_plural", "msgstr["),
}


@dataclass
class Field:
    text: str
    start: int
    end: int


@dataclass
class Message:
    comments: list[Field] = field(default_factory=list)
    fields: dict[str, Field] = field(default_factory=dict)  # by keyword, such as "msgid" or "msgstr[0]"
    line: int = 0
    obsolete: bool = False

    def text(self, keyword: str) -> str:
        return self.fields[keyword].text if keyword in self.fields else ""

    def comments_of(self, kind: str) -> list[Field]:
        return [comment for comment in self.comments if comment.text.startswith(kind)]

    @property
    def fuzzy(self) -> bool:
        return any("fuzzy" in re.split(r"[,\s]+", flags.text) for flags in self.comments_of("#,"))


def _unescaped(text: str, encoding: str) -> str:
    def meaning(found: re.Match[str]) -> str:
        if found[1]:  # numbers are bytes in the file's encoding
            numbers = found[1].split("\\")[1:]
            data = bytes(int(n[1:], 16) if n[0] == "x" else int(n, 8) & 255 for n in numbers)
            return data.decode("utf-8" if encoding.startswith("utf") else encoding)
        return "" if found[2].endswith("\n") else _LETTERS.get(found[2], found[0])

    # The bytes of one character may be split between two strings.
    strings = re.findall(_STRING, text)
    joined = "".join(
        re.sub(r"(?<=\\[0-7])\Z|(?<=\\[0-7]{2})\Z", "\\\\\n", s) if "\\" in s else s for s in strings
    )
    return _ESCAPE.sub(meaning, joined) if "\\" in joined else joined


def parse(file: TextFile) -> Iterator[Message]:
    message, last, line, position = Message(), "", 1, 0
    for token in _TOKEN.finditer(file.text.rstrip()):
        start = token.start("comment" if token["comment"] else "stray" if token["stray"] else "keyword")
        line, position = line + file.text.count("\n", position, start), start
        keyword = "".join((token["keyword"] or "").split())
        if last.startswith("msgstr") and not keyword.startswith("msgstr") and not token["stray"]:
            yield message
            message, last = Message(), ""
        if comment := token["comment"]:
            if re.match(r"#~\s*msgid\b(?!_)", comment):
                yield Message(line=line, obsolete=True)
            if comment.startswith("#~"):
                message.comments = []
            else:
                message.comments.append(Field(comment, start, token.end()))
        elif keyword != "domain":
            kind = keyword.rstrip("]0123456789")
            if last not in _FOLLOWS.get(kind, ()):
                raise _invalid(file, line)
            try:
                text = _unescaped(token["strings"], file.encoding)
            except UnicodeError:
                raise UserError(f"an escape here is not {file.encoding}. Mend it.", file.path, line) from None
            message.fields[keyword] = Field(text, start, token.end())
            message.line, last = message.line or line, kind
    if last.startswith("msgstr"):
        yield message
    elif last:
        raise _invalid(file, line)


def _invalid(file: TextFile, line: int) -> UserError:
    return UserError(
        "this is not valid PO syntax. Check the quotes here, or run msgfmt --check.", file.path, line
    )


def quoted(text: str) -> str:
    return f'"{text.translate(_ESCAPED)}"'


def spell(keyword: str, text: str, wrap: bool) -> str:
    """A field as gettext writes it: broken after each line break and, if `wrap`, to fit the page."""
    lines = []
    for part in re.split(r"(?<=\n)(?=[\s\S])", text):
        line = ""
        for word in re.split(r"(?<= )(?=[^ ])", part.translate(_ESCAPED)):
            if wrap and line and len(line + word) > WIDTH - 2:
                lines.append(line)
                line = ""
            line += word
        lines.append(line)
    if len(lines) > 1 or (wrap and " " in text and len(f'{keyword} "{lines[0]}"') > WIDTH):
        lines.insert(0, "")
    return f"{keyword} " + "\n".join(f'"{line}"' for line in lines)
