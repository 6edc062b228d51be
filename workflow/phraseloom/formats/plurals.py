"""The plural forms of a language, by CLDR's names, and which source text each one translates."""

import gettext
import re
from collections import Counter
from collections.abc import Container, Mapping
from functools import cache
from typing import Any

from babel import Locale, UnknownLocaleError
from babel.messages.plurals import get_plural

from phraseloom.text.languages import primary, standard_tag
from phraseloom.text.plurals import category, needed_categories, wide_forms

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


def _indices(declaration: str) -> tuple[int, list[int]]:
    """How many forms a `Plural-Forms` header has, and the index of each of `_NUMBERS`, if it is valid."""
    found = re.search(r"nplurals\s*=\s*(\d{1,2})\s*;\s*plural\s*=([^;]+)", declaration)
    if not found or int(found[1]) > _MOST_FORMS:
        return 0, []
    try:
        return int(found[1]), list(map(gettext.c2py(found[2].strip()), _NUMBERS))
    except (ValueError, ArithmeticError, SyntaxError):
        return 0, []


@cache
def declared_wide_forms(language: str, declaration: str) -> frozenset[str]:
    """As `wide_forms`, but by a `Plural-Forms` header: Turkish ones often count 0 with 1, unlike CLDR."""
    forms, uses = indexed_forms(language, declaration), Counter(_indices(declaration)[1])
    return frozenset(form for at, form in enumerate(forms) if uses[at] > 1) if forms else wide_forms(language)


@cache
def indexed_forms(language: str, declaration: str) -> tuple[str, ...]:
    """The category of each index of a `Plural-Forms` header; none if the header is not valid."""
    count, indices = _indices(declaration)
    if not indices:
        return ()
    votes: list[Counter[str]] = [Counter() for _ in range(count)]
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
    if count == 2 < len(forms) and forms[-1] == "other":  # as in French, before it had a form for millions
        return "one", "other"
    return (*forms, *["other"] * count)[:count] if count else forms


def original_for(form: str, sources: Mapping[str, str], wide: Container[str]) -> str:
    """The text to translate for `form`, of the source's texts by category.

    Where "one" is among the `wide` forms, and also serves 0 or 101, `One file` will not do: `%d files` does.
    """
    plural = sources.get("other") or list(sources.values())[-1]
    text = sources.get(form) or plural
    lacks_number = len(re.findall("[%{]", text)) < len(re.findall("[%{]", plural))
    return plural if lacks_number and form in wide else text


def source_for(form: str, sources: Mapping[str, str], language: str) -> str:
    """The text that a translator's `form` translates. A French one writes "Une page"; a Russian cannot."""
    return original_for(form, sources, ["one"] * (category(language, 21) == "one"))


def _listed_forms(language: str, exceptions: Mapping[str, str]) -> list[str]:
    """The categories that everyday whole numbers need, unless a platform has other forms for `language`."""
    for forms, languages in exceptions.items():
        if primary(language) in languages.split():
            return forms.split()
    return [name for name in CATEGORIES if name in needed_categories(language)]


def qt_forms(language: str) -> list[str]:
    """The category of each `numerusform`. Qt's rules are older than CLDR's."""
    exceptions = {
        "other": "fa hu om tr vi",
        "one other": "aa ab ba br co he km kw la lo oc qu rn rw to wo",
        "one two other": "dv ga gv mi sa sm",
        "one other other": "mk",
        "one other zero": "lv",
        "one few many other": "mt",
        "zero one two many other": "cy",
    }
    return _listed_forms(language, exceptions)


def numbered_forms(language: str) -> list[str]:
    """The categories of `key_0`, `key_1` and so on, in i18next's JSON v3. With two, it has `key_plural`."""
    exceptions = {
        "other": "ay cgg fa ka ky ug vi",
        "one other": "arn br mai mfe mi oc pms se yo",
        "one few other": "csb",
        "zero one other": "mnk",
        "other other other": "dz",
        "one two other other": "cy he",
        "one two few other": "kw",
        "other one two few": "sl",
        "one few many other": "mt",
        "one other zero": "lv",
    }
    return _listed_forms(language, exceptions)
