"""What can be told about words with no dictionary, such as that `string` and `strings` are forms of one."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from rapidfuzz.distance import Prefix

from phraseloom.text.languages import clues, fold, primary
from phraseloom.text.marks import JOIN, is_word

LONGEST_ENDING = 3
SHORTEST_STEM = 3

_ENGLISH_PLURAL = re.compile(r"(?:(?<=[^aeiou])(ies)|(?<=[sxz])es|(?<=[cs]h)es|(?<![su])s)$")


@cache
def _stemmer(language: str) -> Callable[[str], str] | None:
    if language == "en":  # its stemmer would also join `translate` and `translation`
        return lambda word: _ENGLISH_PLURAL.sub(lambda found: "y" if found[1] else "", word)
    return _snowball(language)


@cache
def _snowball(language: str) -> Callable[[str], str] | None:
    import snowballstemmer
    from babel import Locale

    name = str(Locale("en").languages.get(language, "")).lower().partition(" ")[0]
    return snowballstemmer.stemmer(name).stemWord if name in snowballstemmer.algorithms() else None


@lru_cache(maxsize=1 << 16)
def share_stem(one: str, other: str, language: str) -> bool:
    """Whether Snowball takes the words for kin, if it knows `language`: `saved` and `saving`, but not `ready`
    and `read`.
    """
    stem = _snowball(primary(language))
    return stem is None or stem(one.lower()) == stem(other.lower())


@lru_cache(maxsize=1 << 18)
def is_content_word(token: str, language: str) -> bool:
    """Whether it is a word, and not a function word: one that is listed, or has under three ASCII letters."""
    bare = token.strip(JOIN)
    is_short = len(bare) <= 2 and bare.isascii() and bare.islower()
    return is_word(token) and not is_short and bare.lower().replace("’", "'") not in clues(language).words


@lru_cache(maxsize=1 << 18)
def singular(word: str, language: str) -> str:
    """`word` in lower case and, if it is English and long enough to tell, without the ending of a plural."""
    stem = _stemmer("en") if primary(language) == "en" and len(word) > SHORTEST_STEM else None
    return stem(word.lower()) if stem and is_content_word(word, language) else word.lower()


@lru_cache(maxsize=1 << 16)
def are_forms(one: str, other: str, language: str) -> bool:
    """Whether the words differ only in a short ending, and any stemmer for `language` agrees."""
    one, other = one.casefold(), other.casefold()
    if one == other or abs(len(one) - len(other)) > 2 * LONGEST_ENDING:
        return one == other
    shared = Prefix.similarity(fold(one), fold(other))
    shorter, longer = sorted((len(fold(one)), len(fold(other))))
    if shared < min(SHORTEST_STEM, shorter) or shorter < SHORTEST_STEM or longer - shared > LONGEST_ENDING:
        return False
    stem = _stemmer(primary(language))
    if stem is None:
        return shared > SHORTEST_STEM and shorter - shared < 2
    return not {stem(one), one}.isdisjoint({stem(other), other}) or (
        primary(language) == "en" and one + "s" == other
    )
