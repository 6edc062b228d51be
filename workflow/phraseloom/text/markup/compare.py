"""What a translation changes that it must keep: placeholders, tags and link targets.

Each is a mapping from what identifies it to how it is written. So `%s` equals `%1$s`, and a named placeholder
may move or repeat.
"""

import html
import re
from collections.abc import Container, Hashable, Iterator, Mapping
from itertools import count

import regex

from phraseloom.text.markup import icu
from phraseloom.text.markup.patterns import KINDS, MASK
from phraseloom.text.markup.scan import ELEMENTS
from phraseloom.text.markup.stand_ins import NAMES_A_COUNT
from phraseloom.text.placeholders import ADDRESS
from phraseloom.text.plurals import category

Found = Mapping[Hashable, str]

_PLACEHOLDER = regex.compile(
    r"(?P<text>%%|\{%[^{}]{1,200}%\}|%[\dA-F]{2}(?<=://\S{1,500})|%-(?<=\d\s%-))"  # as in "50 %-ig"
    rf"|{KINDS['named']}|(?P<variable>{KINDS['variable']})|(?P<positional>{KINDS['positional']})",
    regex.V1,
)
_printf = re.compile(r"%(?:(\d+)\$|\[(\d+)\]|\((.+)\)|<(\w+)>)?[-+#',\d.*]*([hlLjzqt]*[A-Za-z@])").fullmatch
_braces = re.compile(r"([$#%]?\{+)[\s-]*([^{}:!,|]*).*", re.DOTALL).fullmatch
_has_date_format = re.compile(r"%[-_0]?[YymBbHIMAa](?![A-Za-z\d])").search
_tags_in = regex.compile(
    r"""<(?P<end>/?)(?P<name>[A-Za-z][\w:.-]{0,80}+|\d{1,3}(?=/?>))(?=[\s/>]|$)"""
    r"""(?P<rest>(?:=\s*+"[^"]{0,2000}+"|=\s*+'[^']{0,2000}+'|[^<>]){0,500}+)>?"""
).finditer
_attributes_in = re.compile(r"""([^\s/="']{1,80})\s*=\s*("[^"]*"|'[^']*'|\S*)""").findall
_codes_in = re.compile(rf"{MASK}|\{{%[^{{}}]{{1,200}}%\}}").findall
_links_in = regex.compile(
    r"\]\(\s*+(?P<to>(?:[^()\s]|\([^()\s]{0,200}\)){1,2000}+)(?=\s*+\)|\s++[\"'(])"  # Markdown
    r"|\]\[(?!X\d)(?P<to>[\w -]{1,80})\](?<=(?<![\w\]])\[[^\[\]]{1,300}\]\[[^\[\]]{1,80}\])"  # [text][label]
    r"|<(?P<to>[^`<>]{1,500})>(?:`_|(?<=:`[^`]{1,800})`)"  # reStructuredText
    r"""|\b(?:href|src)\s*+=\s*+(?:"(?P<to>[^"]{0,2000}+)"|'(?P<to>[^']{0,2000}+)')"""
    rf"|(?<![A-Za-z\d])(?=(?:https?|ftp)://\w|mailto:)(?P<to>{ADDRESS})",
    regex.V1,
).finditer
_SAME_TYPE = str.maketrans("ioxXeEFgG", "duuufffff")
_WORDED = frozenset({"alt", "aria-label", "dir", "label", "lang", "placeholder", "title"})  # attributes
_HTML = ELEMENTS | {"a", "b", "code", "em", "i", "math", "object", "plaintext", "strong", "style", "svg", "u"}


def _difference(kind: str, ours: Found, theirs: Found) -> str:
    lost = [text for key, text in ours.items() if key not in theirs]
    added = [text for key, text in theirs.items() if key not in ours]
    if lost and added:
        return f"{kind} {lost[0]:.200} changed to {added[0]:.200}"
    return f"{kind} {(lost or added)[0]:.200} {'lost' if lost else 'added'}" if lost or added else ""


def _is_prose(match: regex.Match[str], other: str) -> bool:
    """Whether it only looks like a placeholder, as Turkish "%50" does beside the `other` side's "50%"."""
    written = match[0]
    if match["variable"] and written[1].isdigit():
        is_price = written[0] == "$" and len(written) > 2
        amount = rf"(?<![\d%$L]){written[1:]}(?!\d)" + (r"\s?%" if re.fullmatch(r"%\d", written) else "")
        return is_price or (written not in other and bool(re.search(amount, other)))
    if re.fullmatch(r"\{ \w+ \}", written):
        return written.replace(" ", "") not in other
    return bool(match["text"])


def _placeholders(text: str, other: str, is_date: bool) -> dict[Hashable, str]:
    found: dict[Hashable, str] = {}
    positions, fields = count(1), count()
    for match in _PLACEHOLDER.finditer(text):
        written = match[0]
        if _is_prose(match, other) or (is_date and match["positional"]):
            continue
        if match["variable"] or written in ("%n", "%Ln"):  # Qt's %L1 is %1, and Laravel's :Name is :name
            found[written.replace("%L", "%").lower() if written[0] != "$" else written] = written
        elif re.fullmatch(r"%[1-9][a-z]", written) and re.search(
            rf"{written[:2]}(?![\d$.{written[2]}])", other
        ):
            found[written[:2]] = written[:2]  # Qt's %1 before a unit, as in "%1h" for "%1 Std."
        elif parts := _printf(written):
            name = next(filter(None, parts.groups()[:4]), None) or str(next(positions))
            found["%", name, parts[5].translate(_SAME_TYPE)] = written
        elif parts := _braces(written):
            found[parts[1], parts[2].strip() or str(next(fields))] = written
        else:
            found[written] = written
    return found


def _lone_sign(source: str, target: str, placeholders: Found) -> str:
    """A sign that the source's kind of placeholder reserves, and that only the target has outside one."""
    ours, theirs = (_PLACEHOLDER.sub("", text) for text in (source, target))
    syntaxes = {key[0] for key in placeholders if isinstance(key, tuple)}
    reserved = "%" * ("%" in syntaxes or "%%" in source) + "{}" * ("{" in syntaxes)
    return next((sign for sign in reserved if sign in theirs.replace(sign * 2, "") and sign not in ours), "")


def _is_the_number(placeholder: str, source: Found, added: bool) -> bool:
    """As far as names tell: if the source has one that is called a count, no other is."""
    counts = [text for text in source.values() if NAMES_A_COUNT.search(text)]
    return not counts or (bool(NAMES_A_COUNT.search(placeholder)) if added else placeholder in counts)


def _may_omit_number(form: str, language: str) -> bool:
    """Whether `form` serves so few numbers that a word can stand for them. Russian's "one" serves 21."""
    return form in ("zero", "one", "two") and not (
        language and sum(category(language, number) == form for number in range(200)) > 5
    )


def placeholder_difference(source: str, target: str, form: str = "", language: str = "") -> str:
    """A phrase such as "placeholder %s lost", or "" if `target` has the placeholders of `source`.

    The plural form `form` may add the number, or leave it out. `language` is the target's, if it is known.
    """
    if "%#@" in source + target:  # Apple's substitutions, which each language defines for itself
        return ""
    try:
        source = icu.outline(source) or source
    except icu.Unparsed:
        return ""
    try:
        target = icu.outline(target) or target
    except icu.Unparsed:
        return "ICU message malformed"
    is_date = bool(_has_date_format(source))  # each language picks its own fields of a date
    ours, theirs = _placeholders(source, target, is_date), _placeholders(target, source, is_date)
    if not any(text[0] == ":" for text in ours.values()):  # Finnish writes endings so, as in "true":ksi
        theirs = {key: text for key, text in theirs.items() if text[0] != ":"}
    if form and len(odd := ours.keys() ^ theirs.keys()) == 1:
        key = odd.pop()
        added = key in theirs
        if _is_the_number((ours | theirs)[key], ours, added) and (added or _may_omit_number(form, language)):
            ours = theirs
    sign = _lone_sign(source, target, ours)
    return _difference("placeholder", ours, theirs) or (sign and f"lone {sign} added")


def _tags(text: str, names: Container[str]) -> Iterator[tuple[Hashable, str]]:
    """A bare word in angle brackets, such as `<none>`, is prose unless it is one of `names`."""
    for tag in _tags_in(text):
        name = tag["name"].lower()
        attributes = {
            key.lower(): html.unescape(value.strip("\"'")) for key, value in _attributes_in(tag["rest"])
        }
        is_empty = tag["rest"].endswith("/") and name != "br"
        if name in names or attributes or is_empty:
            fixed = frozenset(item for item in attributes.items() if item[0] not in _WORDED)
            yield (tag["end"], name, fixed), tag[0]
    yield from ((code, code) for code in _codes_in(text))


def _tag_difference(source: str, target: str) -> str:
    """A tag that nothing closes, such as `<br>` or `<address>`, may be lost or translated, but not added."""
    closed = {tag["name"].lower() for text in (source, target) for tag in _tags_in(text) if tag["end"]}
    ours, allowed = dict(_tags(source, closed)), dict(_tags(source, closed | _HTML))
    theirs = {key: tag for key, tag in _tags(target, closed | _HTML) if key in ours or key not in allowed}
    return _difference("tag", ours, theirs)


def _links(text: str) -> Found:
    return {html.unescape(link["to"]): link["to"] for link in _links_in(text)}


def markup_difference(source: str, target: str, form: str = "", language: str = "") -> str:
    """As `placeholder_difference`, and also for link targets and tags."""
    return (
        placeholder_difference(source, target, form, language)
        or _difference("link target", _links(source), _links(target))
        or _tag_difference(source, target)
    )
