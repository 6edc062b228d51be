"""gettext catalogues: PO, POT and MO."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path

from phraseloom.formats.base import NoPairs, Request, Unit
from phraseloom.formats.bilingual import mo, po
from phraseloom.formats.bilingual.po import Message
from phraseloom.formats.document import (
    FUZZY,
    LOCKED,
    OBSOLETE,
    SIGNATURE,
    Document,
    Draft,
    Edit,
    Entry,
    TextFile,
    entry_units,
    with_note,
)
from phraseloom.formats.names import LocaleFiles, parse_name
from phraseloom.formats.plurals import (
    declared_wide_forms,
    indexed_forms,
    original_for,
    source_for,
    usual_declaration,
    usual_forms,
)
from phraseloom.formats.registry import extension
from phraseloom.formats.settings import Syntax
from phraseloom.text.languages import is_code, named_language, primary, standard_tag, stated_language
from phraseloom.text.segment import Segment

_DEFAULT_TEXT = re.compile(r'^Default: "(.*)"$', re.MULTILINE | re.DOTALL)  # Zope: the msgid is only a key
_SYNTAXES = {
    **{f"{name}-format": Syntax.PRINTF for name in ("c", "objc", "python", "php", "perl", "java-printf")},
    **{f"{name}-format": Syntax.DOTNET for name in ("csharp", "python-brace")},
    "java-format": Syntax.JAVA,
    "icu-message-format": Syntax.ICU,
}
Base = Mapping[tuple[str, str], Message]  # by msgctxt and msgid


def read(path: Path, request: Request) -> Iterator[Unit]:
    stream = iter(mo.parse(path) if extension(path) == ".mo" else po.parse(TextFile(path, request)))
    messages = list(islice(stream, 1))  # another language's file is read no further than its header
    messages += () if _header(messages) else stream
    header = _header(messages)
    language = _language(path, header, request)
    direction = request.direction("", language)
    if direction < 0:
        direction = request.direction(header.get("X-Source-Language", "en"), language)
    if not direction:
        clue = f"its header says Language: {header['Language']}" if header.get("Language") else "by its name"
        raise request.no_pairs(path, [f"{language} ({clue})"])
    messages += stream
    language = request.target if direction > 0 else request.source
    base = _base_texts(path, request) if direction > 0 else {}
    if direction < 0 and _base_texts(path, replace(request, source=request.target, target=request.source)):
        raise NoPairs(f"has keys in place of {request.target} texts, and is read as their source.", path)
    for entry in _entries(messages, header.get("Plural-Forms", ""), language, base):
        forms = [segment.form for segment in entry.segments]
        if forms == ["other"] and not base:  # as in Japanese: the one form translates the singular too
            entry.segments.insert(0, entry.segments[0]._replace(text=entry.place.text("msgid"), form="one"))
            entry.translations *= 2
        elif forms == ["one", "many", "other"] and "msgstr[2]" not in entry.place.fields:
            # French gained a form for millions. An entry from before has only "one" and "other".
            del entry.segments[1], entry.translations[2]
        yield from entry_units([entry], path, request, direction)


def _is_header(message: Message) -> bool:
    return not (message.obsolete or message.text("msgid") or "msgctxt" in message.fields)


def _header(messages: Iterable[Message]) -> dict[str, str]:
    text = next((message.text("msgstr") for message in messages if _is_header(message)), "")
    return {name.strip(): value.strip() for name, value in re.findall(r"(?m)^([^:\n]+):(.*)", text)}


def _language(path: Path, header: dict[str, str], request: Request) -> str:
    """From the header, or the path if it is more exact (`pt_BR/` for `pt`), or else the team's name."""
    spoken = request.source, request.target
    stated, filed = header.get("Language", ""), parse_name(path, spoken).code
    if not is_code(stated):
        stated = stated_language(stated, spoken) or named_language(stated, spoken) or ""
    if filed and (not stated or (primary(stated) == primary(filed) and len(filed) > max(len(stated), 3))):
        return filed
    team = header.get("X-Poedit-Language") or header.get("Language-Team", "").partition("<")[0]
    team = stated_language(team.partition("(")[0], spoken)
    return stated or ("" if primary(team) in map(primary, spoken) else team)


def _key(message: Message) -> tuple[str, str]:
    return message.text("msgctxt"), message.text("msgid")


def _base_texts(path: Path, request: Request) -> Base:
    """Where the msgids are keys, the messages of the source language's catalogue, which has their texts."""
    files = LocaleFiles((request.source, request.target))
    name = files.name(path, path.parent.parent)
    base = files.source(name) if name.code else None
    if not base or base == path or extension(base) != ".po":
        return {}
    messages = [one for one in po.parse(TextFile(base, request)) if not (_is_header(one) or one.obsolete)]
    texts = {_key(one): one for one in messages if one.text("msgstr") or one.text("msgstr[0]")}
    changed = sum(
        one.text("msgid") not in (one.text("msgstr"), one.text("msgstr[0]")) for one in texts.values()
    )
    has_spaces = any(" " in one.text("msgid") for one in messages)
    return texts if 2 * changed > len(messages if has_spaces else texts) else {}


def _syntax(message: Message) -> Syntax:
    flags = (flag.strip() for comment in message.comments_of("#,") for flag in comment.text[2:].split(","))
    return next((_SYNTAXES[flag] for flag in flags if flag in _SYNTAXES), Syntax.PLAIN)


def _entries(messages: Iterable[Message], declaration: str, language: str, base: Base) -> Iterator[Entry]:
    for message in messages:
        if _is_header(message):
            continue
        (context, original), plural = _key(message), message.text("msgid_plural")
        status = OBSOLETE if message.obsolete else FUZZY if message.fuzzy else ""
        if worded := base.get(_key(message)):
            context, original = (
                f"{context}|{original}".lstrip("|"),
                worded.text("msgstr") or worded.text("msgstr[0]"),
            )
            plural = worded.text("msgstr[1]") or original
        elif base:  # a key without a text
            status = status or LOCKED
        originals = []
        if "msgid_plural" in message.fields:
            present = [keyword for keyword in message.fields if keyword.startswith("msgstr")]
            count = len(present) if any(map(message.text, present)) else 0
            forms = indexed_forms(language, declaration) or usual_forms(language, count)
            sources, wide = {"one": original, "other": plural}, declared_wide_forms(language, declaration)
            segments = [Segment(source_for(form, sources, language), context, form) for form in forms]
            originals = [original_for(form, sources, wide) for form in forms]
            translations = [message.text(f"msgstr[{index}]") for index in range(len(forms))]
        else:
            extracted = "\n".join(comment.text[2:].strip() for comment in message.comments_of("#."))
            if default := _DEFAULT_TEXT.search(extracted):
                original, context = default[1].replace("\n", " ").replace('\\"', '"'), context or original
            segments, translations = [Segment(original, context)], [message.text("msgstr")]
        yield Entry(
            segments,
            translations,
            message.line,
            status,
            message,
            syntax=_syntax(message),
            originals=originals,
        )


def notes_of(message: Message) -> list[po.Field]:
    return [comment for comment in message.comments_of("# ") if SIGNATURE in comment.text]


def stated_languages(path: Path, request: Request) -> set[str]:
    return {_language(path, _header(islice(po.parse(TextFile(path, request)), 1)), request)}


class Catalog(Document):
    def __init__(self, path: Path, request: Request) -> None:
        self.file, self.language = TextFile(path, request), request.target
        self.messages = list(po.parse(self.file))
        self.header = _header(self.messages)
        language = "" if extension(path) == ".pot" else _language(path, self.header, request)
        if request.direction("", language) != 1:
            raise request.not_for_target(path, language)
        self.is_labelled = bool(language)
        # A template may carry the plural forms of its source language.
        translated = any(message.text("msgstr[0]") for message in self.messages)
        self.declaration = self.header.get("Plural-Forms", "") if language or translated else ""
        base = _base_texts(request.home or path, request)
        self.source_is_key = not base
        super().__init__(_entries(self.messages, self.declaration, self.language, base))
        if "lingui" in self.header.get("X-Generator", ""):
            for entry in self.entries:
                entry.syntax = Syntax.ICU
        self.wrap = not re.search(rf'(?m)^(?=[^\r\n]{{{po.WIDTH + 2}}})msg\S+ "\S* \S+ \S', self.file.text)

    def comments(self, entry: Entry) -> list[str]:
        lines = (comment.text for comment in entry.place.comments if not comment.text.startswith("#,"))
        return [re.sub(r"^#[.:]?", "", re.sub(r"^#\|", "Before:", line)) for line in lines]

    def content(self) -> bytes:
        edits = [edit for entry, draft in self.drafts.items() for edit in self._edits(entry, draft)]
        edits += (edit for entry in self.accepted for edit in self._without_marks(entry.place))
        edits[:0] = self._header_edits("".join(edit.text for edit in edits))
        return self.file.encoded(self.file.spliced(edits))

    def _edits(self, entry: Entry, draft: Draft) -> Iterator[Edit]:
        message: Message = entry.place
        yield from self._marks(entry, draft) if draft.note else self._without_marks(message)
        keywords = {at: f"msgstr[{at}]" if entry.segments[at].form else "msgstr" for at in draft.texts}
        end = max(field.end for field in message.fields.values())
        for at, keyword in keywords.items():
            text = po.spell(keyword, draft.texts[at], self.wrap)
            old = message.fields.get(keyword)
            yield Edit(old.start, old.end, text) if old else Edit(end, end, "\n" + text)
        last = message.fields.get(f"msgstr[{len(entry.segments) - 1}]")
        if last and last.end < end:  # more forms than the language has
            yield Edit(last.end, end, "")

    def _comment(self, old: po.Field, text: str) -> Edit:
        """Replace a comment. An empty `text` removes its line."""
        return Edit(old.start, old.end if text else self.file.text.index("\n", old.end) + 1, text)

    def _note_edits(self, message: Message, note: str) -> list[Edit]:
        texts = ((old, with_note(old.text[1:].strip(), note, " ")) for old in notes_of(message)[:1])
        return [self._comment(old, text and f"# {text}") for old, text in texts]

    def _without_marks(self, message: Message) -> Iterator[Edit]:
        yield from self._note_edits(message, "")
        for old in message.comments_of("#,"):
            flags = [flag for flag in map(str.strip, old.text[2:].split(",")) if flag not in ("", "fuzzy")]
            yield self._comment(old, ", ".join(["#", *flags]) if flags else "")
        yield from (self._comment(old, "") for old in message.comments_of("#|"))

    def _marks(self, entry: Entry, draft: Draft) -> Iterator[Edit]:
        """The note among the translator's comments, and the fuzzy flag, each where gettext would put it."""
        message: Message = entry.place
        first = min(field.start for field in message.fields.values())

        def before(*kinds: str) -> int:
            return min([first, *(c.start for c in message.comments if c.text.startswith(kinds))])

        added = []
        if entry in self.guesses:
            yield from (self._comment(old, "") for old in message.comments_of("#|"))
        if self.guesses.get(entry):
            added += [f"was: {po.quoted(text)}" for text in dict.fromkeys(entry.translations) if text]
        if notes := self._note_edits(message, draft.note):
            yield from notes
        else:
            added.append(draft.note)
        at = before("#.", "#:", "#,", "#|")
        yield Edit(at, at, "".join(f"# {comment}\n" for comment in added))
        if not message.fuzzy and (flags := message.comments_of("#,")):  # msgfmt heeds only the last line
            yield Edit(flags[-1].start, flags[-1].start + 2, "#, fuzzy,")
        elif not message.fuzzy:
            yield Edit(before("#|"), before("#|"), "#, fuzzy\n")

    def _header_edits(self, added: str) -> Iterator[Edit]:
        """Fills in what a template leaves open, and what msgfmt needs for the `added` text."""
        changes, is_template = {}, extension(self.file.path) == ".pot"
        if is_template:
            changes["Language"] = standard_tag(self.language, "_")
        has_charset = re.search("charset=(?!CHARSET)", self.header.get("Content-Type", ""))
        if not self.file.holds(added):
            changes["Content-Type"] = "text/plain; charset=UTF-8"
        elif not has_charset and (is_template or not added.isascii()):
            changes["Content-Type"] = f"text/plain; charset={self.file.encoding.upper()}"
        has_plurals = any(entry.segments[0].form for entry in self.drafts) or (
            is_template and "Plural-Forms" in self.header
        )
        if has_plurals and not indexed_forms(self.language, self.declaration):
            changes["Plural-Forms"] = usual_declaration(self.language)
        old = next((message.fields["msgstr"] for message in self.messages if _is_header(message)), None)
        text = old.text.removesuffix("\n") + "\n" if old and old.text else ""
        for name, value in changes.items():
            text, found = re.subn(f"(?m)^{name}:.*", f"{name}: {value}", text)
            text += "" if found else f"{name}: {value}\n"
        spelt = po.spell("msgstr", text, wrap=False)
        if changes and old is None:
            yield Edit(0, 0, f'msgid ""\n{spelt}\n\n')
        elif changes and old:
            yield Edit(old.start, old.end, spelt)


load = Catalog
