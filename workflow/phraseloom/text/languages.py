"""Language codes and names as files have them: `fr`, `fr-FR`, `FR_fr`, `fra`, `French`, `Français`."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

_CODE = re.compile(r"[a-z]{2,3}(?:-(?:[a-z]{4}|[a-z]{2}|\d{3})){0,2}(?:@[a-z]+)?")
_RIGHT_TO_LEFT = {"Adlm", "Arab", "Aran", "Hebr", "Mand", "Nkoo", "Rohg", "Samr", "Syrc", "Thaa"}
_SCRIPT_MODIFIERS = {"latin": "latn", "latn": "latn", "cyrillic": "cyrl", "cyrl": "cyrl"}


@lru_cache(maxsize=1 << 14)
def _tidy(code: str) -> str:
    """`code` in lower case with hyphens, from BCP 47, gettext (`sr_RS.UTF-8@latin`) or Android (`pt-rBR`)."""
    code = re.sub(r"^b\+|\.utf-?8|(?<=-)r(?=[a-z]{2}$)", "", code.strip().lower())
    code, _, modifier = re.sub("[_+]", "-", code).partition("@")
    if modifier in _SCRIPT_MODIFIERS:
        language, *region = code.split("-")
        return "-".join([language, _SCRIPT_MODIFIERS[modifier], *region])
    return f"{code}@{modifier}" if modifier else code


def is_code(text: str) -> bool:
    """Whether `text` has the shape of a language code."""
    return bool(_CODE.fullmatch(_tidy(text)))


@lru_cache(maxsize=1024)
def primary(code: str) -> str:
    """The language alone, in two letters if it has them: `fr` for `fr-CA` and for `fra`."""
    language = re.split("[-@]", _tidy(code))[0]
    if len(language) != 3:
        return {"nb": "no", "iw": "he"}.get(language, language)
    from babel.core import get_global

    alias = str(get_global("language_aliases").get(language, language)).partition("_")[0]
    return primary(alias) if len(alias) == 2 else language


def _in_full(code: str) -> tuple[str, str]:
    """The script and the region that `code` states or implies."""
    from babel.core import get_global

    subtags = _tidy(code).partition("@")[0].split("-")[1:]
    script = next((tag.title() for tag in subtags if len(tag) == 4), "")
    region = next((tag.upper() for tag in subtags if len(tag) in (2, 3)), "")
    likely, language = get_global("likely_subtags"), primary(code)
    usual = likely.get(f"{language}_{script or region}") or likely.get(language) or "__"
    return script or usual.split("_")[1], region or usual.split("_")[-1]


@lru_cache(maxsize=4096)
def closeness(wanted: str, found: str) -> int:
    """How well the code `found` answers to `wanted`: 0 for not at all, and up to 3 for exactly."""
    wanted, found = _tidy(wanted), _tidy(found)
    if wanted == found:
        return 3
    if primary(wanted) != primary(found):
        return 0
    if "@" in wanted + found:  # a variant, such as ca@valencia
        return 1
    if _in_full(wanted) == _in_full(found):
        return 2
    if _region(wanted) and _region(found):
        return int(_region(wanted) == _region(found) and same_script(wanted, found))
    return int("-" not in wanted or "-" not in found or same_script(wanted, found))


def _region(code: str) -> str:
    return next((tag for tag in code.split("-")[1:] if len(tag) in (2, 3)), "")


@lru_cache(maxsize=4096)
def same_script(wanted: str, found: str) -> bool:
    """Whether two codes of one language imply the same script, as `zh_TW` and `zh-Hant` do, but not `zh`."""
    return _tidy(wanted) == _tidy(found) or _in_full(wanted)[0] == _in_full(found)[0]


@lru_cache(maxsize=4096)
def is_language(text: str) -> bool:
    """Whether `text` is the code of a language that CLDR has data for: `pt_BR` and `fra`, but not `app`."""
    if not is_code(text):
        return False
    from babel import localedata
    from babel.core import get_global

    likely = get_global("likely_subtags")
    language, *subtags = _tidy(text).partition("@")[0].split("-")
    language = primary(language)
    is_current = len(language) == 2 and language not in ("in", "ji", "jw", "mo")  # these were withdrawn
    known = (is_current and language in likely) or (len(language) == 3 and localedata.exists(language))
    return known and all(
        len(tag) != 4 or f"und_{tag.title()}" in likely or tag in ("hans", "latn") for tag in subtags
    )


def standard_tag(code: str, separator: str = "-") -> str:
    """`code` as BCP 47 spells it, or with "_" as gettext, Qt and Java do: `fra_Latn` is `fr`."""
    language, *subtags = _tidy(code).partition("@")[0].split("-")
    language = primary(language) if len(language) == 3 else language
    if len(subtags) == 1 and len(subtags[0]) == 4 and language != "zh" and same_script(language, code):
        subtags = []
    return separator.join([language, *(tag.title() if len(tag) == 4 else tag.upper() for tag in subtags)])


def usual_code(code: str) -> str:
    """One spelling for a file's language: `pt-BR` for `pt_BR`, and `he` for `iw`. Any other code stays."""
    if not is_language(code):
        return code
    variant = _tidy(code).partition("@")[2]
    return re.sub(r"^iw\b", "he", standard_tag(code)) + (variant and f"@{variant}")


def closest(wanted: str, other: str, codes: Sequence[str]) -> list[int]:
    """Positions of the `codes` that best answer to `wanted`, leaving those that fit `other` better."""
    scores = [score if (score := closeness(wanted, code)) >= closeness(other, code) else 0 for code in codes]
    best = max(scores, default=0)
    return [position for position, score in enumerate(scores) if score == best > 0]


def fold(name: str) -> str:
    """`name` without case, accents or outer spaces."""
    letters = unicodedata.normalize("NFKD", name.strip().casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@cache
def _names(spoken: str) -> dict[str, str]:
    """Codes by what speakers of `spoken` call the languages."""
    from babel import Locale, UnknownLocaleError

    try:
        names = Locale.parse(primary(spoken)).languages
    except (UnknownLocaleError, ValueError):
        return {}
    return {fold(name): code for code, name in sorted(names.items(), reverse=True)}


def english_name(code: str) -> str:
    """Such as `Portuguese (Brazil)`, or `code` itself if CLDR has no name for it."""
    from babel import Locale, UnknownLocaleError

    try:
        name = Locale.parse(_tidy(code), sep="-").english_name
    except (UnknownLocaleError, ValueError):
        name = Locale("en").languages.get(primary(code))
    return name or code


def direction(language: str) -> str:
    """`rtl` or `ltr`, by the script that the code states or implies."""
    return "rtl" if _in_full(language)[0] in _RIGHT_TO_LEFT else "ltr"


def stated_language(text: str, spoken: Sequence[str]) -> str:
    """The code for a field that holds only a language, by code or by name; "" if it holds something else."""
    text = text.strip()
    if is_language(text) or (is_code(text) and primary(text) in map(primary, spoken)):
        return text
    names = (_names(language).get(fold(text)) for language in ("en", *spoken) if 3 < len(text) < 40)
    return next(filter(None, names), "")


def named_language(label: str, spoken: Sequence[str]) -> str | None:
    """The code that a column's `label` gives or names, in English or in one of the `spoken` languages."""
    label = fold(label)
    if len(label) > 60:
        return None
    known = {primary(code) for code in spoken}
    if is_code(label) and primary(label) in known:
        return label
    parts = [label, *re.split(r"\s*[()\[\]:,/]\s*", label), *re.findall(r"[^\W_]+", label)]
    for part in parts:
        if is_code(part) and len(part) > 3 and primary(part) in known:
            return part
    for part in parts:
        for language in ("en", *spoken):
            if code := _names(language).get(part):
                return code
    # "text_en" and "Source (EN)" name a language; "en cours" does not.
    words = re.findall(r"[^\W_]+", re.sub(r"\b(source|target|text)\b", "", label))
    is_label = len(words) == 1 or (len(words) == 2 and (" " not in label or "(" in label))
    return next((word for word in words if word in known), None) if is_label else None


class Clues(NamedTuple):
    """What a language is known by."""

    script: str
    words: frozenset[str]  # its function words; empty if they are not listed


@cache
def all_clues() -> dict[str, Clues]:
    lines = Path(__file__).with_name("language_clues.tsv").read_text(encoding="utf-8").splitlines()[1:]
    return {
        code: Clues(script, frozenset(" ".join(words).split()))
        for codes, script, *words in (line.split("\t") for line in lines)
        for code in codes.split()
    }


def clues(language: str) -> Clues:
    return all_clues().get(primary(language), Clues("Latin", frozenset()))
