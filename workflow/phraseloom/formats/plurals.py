"""The plural forms of a language, by CLDR's names, and which source text each one translates."""

import gettext
import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from typing import Any

from babel import Locale, UnknownLocaleError
from babel.messages.plurals import get_plural

from phraseloom.text.languages import primary, standard_tag
from phraseloom.text.plurals import category, needed_categories

CATEGORIES = ("zero", "one", "two", "few", "many", "other")
_NUMBERS = (*range(200), 1_000_000)
_MOST_FORMS = 12


@cache
def _locale(language: str) -> Any:
    for code in standard_tag(language, "_"), primary(language):
        try:
            return Locale.parse(code)
        except (UnknownLocaleError, ValueError):
            continue
    return None


def categories(language: str) -> list[str]:
    """All that CLDR lists. A language that it lacks is taken to count as English does."""
    tags = _locale(language).plural_form.tags if _locale(language) else {"one"}
    return [name for name in CATEGORIES if name == "other" or name in tags]


@cache
def usual_declaration(language: str) -> str:
    """The `Plural-Forms` header that catalogues in `language` have."""
    if _locale(language) is None:
        return "nplurals=2; plural=(n != 1);"
    if categories(language) == ["other"]:
        return "nplurals=1; plural=0;"
    return str(get_plural(_locale(language)).plural_forms)


@cache
def indexed_forms(language: str, declaration: str) -> tuple[str, ...]:
    """The category of each index of a `Plural-Forms` header; none if the header is not valid."""
    found = re.search(r"nplurals\s*=\s*(\d{1,2})\s*;\s*plural\s*=([^;]+)", declaration)
    if not found or int(found[1]) > _MOST_FORMS:
        return ()
    try:
        indices = list(map(gettext.c2py(found[2].strip()), _NUMBERS))
    except (ValueError, ArithmeticError, SyntaxError):
        return ()
    votes: list[Counter[str]] = [Counter() for _ in range(int(found[1]))]
    for number, index in zip(_NUMBERS, indices, strict=True):
        if 0 <= index < len(votes):
            votes[index][category(language, number)] += 1
    names = [counts.most_common(1)[0][0] if counts else "other" for counts in votes]
    # A header may set 1 apart where CLDR does not, as some Turkish and Indonesian ones do.
    if "one" not in names and 0 <= indices[1] < len(names) and indices.count(indices[1]) <= 2:
        names[indices[1]] = "one"
    return tuple(names)


def usual_forms(language: str, count: int = 0) -> tuple[str, ...]:
    """The categories of a list of forms that comes with no formula: `count` of them, if that is given."""
    forms = indexed_forms(language, usual_declaration(language))
    if count == len(categories(language)) != len(forms):
        return tuple(categories(language))
    return (*forms, *["other"] * count)[:count] if count else forms


def source_for(form: str, sources: Mapping[str, str], language: str) -> str:
    """The text to translate for `form`, of the source's texts by category.

    Russian's "one" also serves 21, so there `One file` will not do, and `%d files` is taken.
    """
    plural = sources.get("other") or list(sources.values())[-1]
    text = sources.get(form) or plural
    lacks_number = len(re.findall("[%{]", text)) < len(re.findall("[%{]", plural))
    return plural if form == "one" and lacks_number and category(language, 21) == "one" else text


def counting_forms(language: str) -> list[str]:
    """The categories that everyday whole numbers need, in the order in which Qt lists them."""
    order = ("one", "other", "zero") if primary(language) == "lv" else CATEGORIES
    return [name for name in order if name in needed_categories(language)]
