"""Which of CLDR's plural categories a language gives to a number."""

from collections import Counter
from functools import cache, lru_cache
from typing import Any

from phraseloom.text.languages import primary


@cache
def _rule(language: str, ordinal: bool) -> Any:
    """A language that CLDR lacks is taken to tell one from several."""
    from babel import Locale, UnknownLocaleError

    try:
        locale = Locale.parse(primary(language))
    except (UnknownLocaleError, ValueError):
        return lambda number: "one" if number == 1 and not ordinal else "other"
    return locale.ordinal_form if ordinal else locale.plural_form


@lru_cache(maxsize=4096)
def category(language: str, number: int) -> str:
    return str(_rule(language, False)(number))


@cache
def needed_categories(language: str, ordinal: bool = False) -> list[str]:
    """Those of everyday counts. French also has `many`, but only for millions."""
    return list(dict.fromkeys(map(_rule(language, ordinal), [*range(1, 200), 0])))


def examples(language: str) -> dict[str, list[int]]:
    """The first few whole numbers of each category that has some."""
    return {
        form: [number for number in range(200) if category(language, number) == form][:4]
        for form in needed_categories(language)
    }


@cache
def wide_forms(language: str) -> frozenset[str]:
    """The categories of several whole numbers. French has 0 under `one`, and Slovenian 101."""
    counts = Counter(map(_rule(language, False), range(200)))
    return frozenset(form for form, count in counts.items() if count > 1)
